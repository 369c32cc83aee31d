# What the guard follows in the 2D scan, and which of it slows the robot. Sent with each GuardState.

std_msgs/Header header       # the frame is the base's
bool people_keep_their_line  # the guard makes no allowance for a sudden sidestep
GuardTrack[] tracks          # empty during a fault
