# Pose and motion of the base, along the axes of the enclosing message's world-fixed frame.

float64 x         # m
float64 y         # m
float64 yaw       # rad, anticlockwise from the frame's x axis
float64 vx        # m/s along the frame's x axis: not the forward speed, as it is in Odometry
float64 vy        # m/s
float64 yaw_rate  # rad/s
