# People who stand or walk together, in the enclosing message's frame. The three spaces are concentric circles.

uint32 id          # from 1; it lasts while most members stay
string[] members   # may include "robot"
bool walking
float64 x          # m, the centre
float64 y          # m
float64 vx         # m/s
float64 vy         # m/s
float64 o_radius   # m, O-space: reserved for the group's activity
float64 p_radius   # m, outer edge of P-space, where the members are
float64 r_radius   # m, outer edge of R-space, the buffer to the outside
float64 join_x     # m, where a newcomer fits in; NaN if there is no room
float64 join_y     # m
float64 join_yaw   # rad
float64 intrusion  # of the robot: 0 outside R-space, 1 in O-space; 0 if it is a member
