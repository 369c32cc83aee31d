# What the guard does, and why. Sent at each change of state or reason, and ten times a second.
# While the reason is guard_down, rely on nothing but state, reason, text and fault.

string IDLE=idle    # no command has come lately; zeros are sent
string CLEAR=clear  # the command passes unchanged
string SLOW=slow    # the command is reduced, by a speed cap too
string STOP=stop    # zeros are sent, and estop is true

std_msgs/Header header    # the frame is the base's
string state              # one of the constants above
string reason             # a fixed word for programs, such as obstacle or scan_stale; empty when clear
string text               # the reason for people, with the remedy if there is one
bool fault                # the stop is for a faulty input or the guard's own failure, not for an obstacle
bool latched              # the stop lasts until the reset service is called
bool protecting           # false while the base obeys its remote control or is in standby, or another node also
                          # commands it. Without the base's status, the first two go unnoticed
bool calibrated           # false while the braking figures are assumed, and so the cautious cap applies
float64 speed_cap         # m/s that the guard lets through at most
float64 scan_age          # s since the scan in use was taken; inf if there is none
float64[3] requested      # vx and vy in m/s and yaw rate in rad/s, in the base frame, as asked for; NaN if nothing was
float64[3] sent           # the same, as sent to the base
float64[] stop_field      # m: x0, y0, x1, y1, ... of the outline in the base frame; empty during a fault
float64[] slowing_field   # m: likewise, the area in which something makes the guard reduce the request
