# A person, the robot or an object, in the enclosing message's frame. What is unknown is NaN.

uint8 KIND_PERSON=0
uint8 KIND_ROBOT=1
uint8 KIND_OBJECT=2

# The state of one entity toward another follows from their two foci.
uint8 STATE_PASSIVE=0    # neither focuses on the other
uint8 STATE_REQUESTED=1  # only the other focuses on this one
uint8 STATE_BUILDUP=2    # only this one focuses on the other
uint8 STATE_ENGAGED=3    # each focuses on the other

string id                  # a person's id, "robot", or an object's name
uint8 kind                 # a KIND_
float64 x                  # m
float64 y                  # m
float64 facing             # rad, anticlockwise from the frame's x axis
uint8 facing_cue           # a Pedestrian SOURCE_
float64 facing_confidence  # 0 to 1

string focus               # an id, its own if it attends to nobody; empty for an object
float64 focus_duration     # s since the focus last changed
float64[7] effort          # received from its focus, by Signal CHANNEL_
uint8 state                # toward its focus; without one, REQUESTED if anyone focuses on it, else PASSIVE
uint8 state_to_robot       # toward the robot: BUILDUP asks for its attention. PASSIVE for the robot itself
uint32 group               # a Group id; 0 for someone alone

# Politeness toward its focus; NaN if it attends to nobody or to an object.
float64 effort_spent       # what its focus receives from it
float64 effort_needed      # what it takes to win that one's focus, or to keep it
string[] bystanders        # others whose focus its signals draw
