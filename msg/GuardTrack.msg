# Something in the guard's 2D scan that moves, or that could be a standing person. All is in the base frame.

uint32 id               # kept while the guard follows it; unrelated to the ids of pedestrians
float64 x               # m
float64 y               # m
float64 vx              # m/s over the ground; zero for something that stands
float64 vy              # m/s
float64 radius          # m: half of its width
float64 velocity_error  # m/s by which its predicted place widens
float64 speed_limit     # m/s that it leaves the robot on the requested path; inf if it does not slow the request
string reason           # person_approaching or person_beside; empty if it does not slow the request
