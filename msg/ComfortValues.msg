# The comfort study's six variables and three predictors. Item i of every array belongs to one person.
# What is undefined is NaN. A verdict is 1 for comfortable, 0 for not, and NaN where it cannot be told.

# Bits of `flags`. All but CONTACT say how the encounter differs from the study's conditions.
uint32 CONTACT=1          # the bodies touch, whatever the verdicts say
uint32 OTHER_SPEED=2      # the robot's speed is outside comfort.study_speeds
uint32 NOT_HEAD_ON=4      # most of the approach was not head on
uint32 OTHERS_NEAR=8      # someone else has come within encounters.near of the robot

float64[] robot_speed              # m/s, mean over the distance driven
float64[] min_distance             # m, between centres
float64[] lateral_distance         # m, when abreast; in so_far, NaN until then
float64[] max_curvature            # 1/m, of the robot's path
float64[] min_pttc                 # s; inf for someone who never approaches
float64[] distance_at_min_pttc     # m

float64[] comfort_score            # the composite E; 0 to 12 with the study's weights, and higher is better
float64[] comfortable              # by the composite
float64[] comfortable_by_distance
float64[] comfortable_by_pttc
uint32[] flags
