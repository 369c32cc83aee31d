# Who attends to whom, after one update of the tracker.

std_msgs/Header header                # that of the Pedestrians message
string run_id                         # likewise; ids mean nothing across runs
EngagementEntity[] entities           # the robot, the people, then the objects
int16[] believed_focus                # item i * n + j, for n entities: the index of whom i takes j to focus on;
                                      # j itself for nobody; -1 if i cannot tell, or if either is an object
Miscommunication[] miscommunications
Group[] groups
EngagementAdvice advice
