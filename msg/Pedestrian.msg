# One tracked person, in the enclosing message's world-fixed frame. What is unknown is NaN.

# What a facing direction was taken from. With SOURCE_NONE the yaw is NaN and its confidence 0.
uint8 SOURCE_NONE=0
uint8 SOURCE_WALKING=1
uint8 SOURCE_BODY=2
uint8 SOURCE_HEAD=3

string id                    # unique within one run_id; never empty and never "robot"
float64 x                    # m, centre of the body
float64 y                    # m
float64 vx                   # m/s, over the ground, along the frame's axes
float64 vy                   # m/s
float64[16] covariance       # over x, y, vx, vy, row by row

float64 lidar_age            # s since the 3D LiDAR saw this person; inf if it never did
float64 camera_age           # s since the camera saw this person; inf if it never did

float64 body_yaw             # rad, anticlockwise from the frame's x axis: where the chest faces
uint8 body_yaw_source        # a SOURCE_
float64 body_yaw_confidence  # 0 to 1
float64 head_yaw             # rad, where the face points
uint8 head_yaw_source        # a SOURCE_; unless it is SOURCE_HEAD, head_yaw only repeats body_yaw
float64 head_yaw_confidence  # 0 to 1
bool hand_raised             # false too while the camera does not see this person
