# The answer to the planner's goal.

EngagementGoal goal    # the goal in force
bool reached
string reason          # in words
string focus           # the robot's; "robot" if it attends to nobody

# The least effort that would do, from the pose below.
uint8 channel          # a Signal CHANNEL_
float64 magnitude      # as in Signal; 0 if taking the pose is enough, NaN if nothing would do
string[] bystanders    # others whose focus that effort would draw

float64 x              # m, the pose to take; NaN if there is none to advise
float64 y              # m
float64 yaw            # rad
