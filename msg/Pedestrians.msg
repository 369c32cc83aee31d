# One update of the tracker: all that the nodes after it need.

std_msgs/Header header    # when all this held; stamps strictly increase within one run_id. The frame is the odometry's
string run_id             # changes when the tracker restarts or resets; ids mean nothing across runs
RobotState robot          # at the same stamp
float64 lidar_age         # s since the 3D LiDAR last reported; inf if it never did
float64 camera_age        # s since the camera last reported; inf if it never did
Pedestrian[] pedestrians  # in no set order. Empty means that nobody is in view only while one of the ages is small
