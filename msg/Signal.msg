# An effort that tracks do not show: speech, a touch, or anything the robot does to be noticed.
# It replaces the sender's earlier signal on the same channel. Send it reliably.

uint8 CHANNEL_WALKING=0
uint8 CHANNEL_BODY=1
uint8 CHANNEL_GAZE=2
uint8 CHANNEL_TOUCH=3
uint8 CHANNEL_GESTURE=4
uint8 CHANNEL_TALKING=5
uint8 CHANNEL_BUMPING=6

std_msgs/Header header    # when it starts; a zero stamp means at once. The frame is not used
string sender             # a person's id, "robot" or an object's name; empty for background noise on the channel
string target             # whom it addresses; empty for whoever the sender faces
uint8 channel             # a CHANNEL_
float64 magnitude 1.0     # 1 is ordinary (a speaking voice, a wave), 3 is a shout, 100 the most; 0 ends the signal
float64 contribution 1.0  # 0 to 1: how much it has to say; a cough says little
float64 duration 1.0      # s
