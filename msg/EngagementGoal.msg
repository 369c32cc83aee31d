# What the planner wants of the robot socially. It holds until the next goal, except that one whose target is a person
# gives way to the setting engagement.goal when the tracker's run_id changes. Send it reliably.

uint8 NONE=0       # no wish: the robot's focus is read from what it does
uint8 ENGAGE=1     # win the target's focus and keep it
uint8 AVAILABLE=2  # attend to whoever asks
uint8 DISENGAGE=3  # end an engagement, and turn away
uint8 AVOID=4      # stay out of the target's focus or, without a target, everyone's

uint8 kind         # one of the constants above
string target      # a person's id or an object's name; needed for ENGAGE
