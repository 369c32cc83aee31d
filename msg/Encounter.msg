# One finished encounter, sent once. It is worked out from all of its samples, as a recording would be.
# What is undefined is NaN, and `undefined` says why. Distances are between centres.

std_msgs/Header header  # stamped with t_end
string run_id           # ids mean nothing across runs
string person           # a Pedestrian id
float64 t_start         # s, on the clock of the stamps
float64 t_end           # s
float64 t_closest       # s
string kind             # head_on, crossing, overtaking (the robot is the faster), overtaken, following,
                        # standing_person, standing_robot, both_standing or unknown
bool seen_whole         # both the approach and the parting were seen
string[] flags          # contact, other_speed, not_head_on, others_near, start_missed, end_missed, gap,
                        # wrong_velocity
string[] undefined      # the names of the fields that are NaN
string[] reasons        # why, for each of those

# Conflict.
float64 intensity                 # s, the conflict potential integrated over time
float64 intensity_std             # s, standard uncertainty
float64 peak_potential            # 0 to 1
float64 responsibility_robot      # share of the conflict resolved; negative for making it worse
float64 responsibility_human
float64 responsibility_robot_std  # standard uncertainty
float64 responsibility_human_std

# Conflict, weighted by a ramp over conflict.window before the closest moment.
float64 windowed_intensity        # s
float64 resolution_robot          # shares of all falls of the weighted potential; the three sum to 1
float64 resolution_human
float64 resolution_time
float64 escalation_robot          # shares of all its rises; the three sum to 1
float64 escalation_human
float64 escalation_time

# Comfort. A verdict is 1 for comfortable, 0 for not, and NaN where it cannot be told.
float64 robot_speed               # m/s, mean over the distance driven
float64 min_distance              # m
float64 lateral_distance          # m, when abreast
float64 max_curvature             # 1/m, of the robot's path
float64 min_pttc                  # s; inf for someone who never approaches
float64 distance_at_min_pttc      # m
float64 comfort_score             # the composite E; 0 to 12 with the study's weights, and higher is better
float64 comfortable               # by the composite
float64 comfortable_by_distance
float64 comfortable_by_pttc
bool contact                      # the bodies touched, whatever the verdicts say

# The robot's motion during the encounter.
float64 path_length               # m
float64 mean_speed                # m/s, path length over time
float64 max_speed                 # m/s
float64 mean_acceleration         # m/s^2, size of the rate of change of speed
float64 max_acceleration          # m/s^2
float64 mean_jerk                 # m/s^3, size of the rate of change of that
float64 max_jerk                  # m/s^3

# How near the two came.
float64 space_violation_rate      # share of the time within classic.violation_distance
float64 collision_index           # 0 to 1
float64 min_ttc                   # s until the two discs would touch; inf if they never would
float64 projected_path_duration   # s for which the zones ahead of the two overlap
float64 time_intimate             # s in each proxemic zone
float64 time_personal             # s
float64 time_social               # s
float64 bis_safety                # 0 at best, negative otherwise
