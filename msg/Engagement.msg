# Who attends to whom, after one update of the tracker.

std_msgs/Header header                # that of the Pedestrians message
string run_id                         # likewise; ids mean nothing across runs
EngagementEntity[] entities           # the robot, the people, then the objects
int16[] believed_focus                # n x n, row by row: whom entity i takes j to focus on, as an index; -1 if it cannot tell
Miscommunication[] miscommunications
Group[] groups
EngagementAdvice advice
