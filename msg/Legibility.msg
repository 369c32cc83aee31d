# How clearly the path driven so far shows its goal, in the world of the settings. What is undefined is NaN.

std_msgs/Header header      # that of the `pedestrians` message that gave the robot's position
string observer             # "geodesic" or "straight"
float64[] belief            # the observer's probability of each goal now, the true one first
float64 legibility          # 0 to 1; final once `arrived`
float64 time_to_confidence  # s from setting off until the belief in the true goal became confident and stayed so
float64 length              # m driven
float64 cost_ratio          # length plus the shortest way still to go, over the shortest way from the start
float64 min_clearance       # m from the robot's centre to the nearest obstacle
uint32 keep_out_entries     # zones entered
bool arrived                # the robot has reached the true goal
