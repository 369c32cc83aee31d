# The answer to the planner's goal.

EngagementGoal goal    # the goal in force
bool reached           # true too without a goal; there may still be advice on how to keep the focus
string reason          # in words
string focus           # the robot's; "robot" if it attends to nobody

# The least effort that would do, from the pose below.
uint8 channel          # a Signal CHANNEL_
float64 magnitude      # as in Signal; 0 if no signal is needed, NaN if none would do. Either way, ignore channel
string[] bystanders    # others whose focus that effort would draw

float64 x              # m, the pose to take, in the enclosing message's frame; NaN if there is none to advise
float64 y              # m
float64 yaw            # rad
