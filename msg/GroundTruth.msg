# Where everyone in a simulation truly is. Only the simulator sends this.
# The arrays have an item for each agent; the first is the robot, with the id "robot".

std_msgs/Header header  # the true time, and the world frame
string[] ids
float64[] x             # m, the centre of the body without its sway
float64[] y             # m
float64[] vx            # m/s, along the world's axes
float64[] vy            # m/s
float64[] yaw           # rad, of the chest or the base
float64[] head_yaw      # rad; NaN for the robot
