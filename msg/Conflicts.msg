# The conflict between the robot and each person, at one update of the tracker, from the past alone.
# Item i of every array belongs to ids[i]. What is undefined is NaN.

# Why a responsibility is NaN.
uint8 DEFINED=0
uint8 NO_CONFLICT=1    # the potential never reached conflict.min_potential
uint8 NO_APPROACH=2    # the closest moment came first, so there was nothing to resolve
uint8 TOO_NOISY=3      # its uncertainty is above conflict.max_uncertainty
uint8 NO_MOTION=4      # too few samples for a velocity

std_msgs/Header header             # that of the tracker's update
string run_id                      # ids mean nothing across runs
string[] ids                       # the people of that update, in its order

# Now.
float64[] distance                 # m, between centres
float64[] pdce                     # m, predicted distance between centres at the closest encounter
float64[] ttce                     # s until then; 0 for someone who is not approaching
float64[] potential                # conflict potential: 0 if they will pass clear, 1 on a collision course
float64[] potential_std            # its standard uncertainty
float64[] contribution_robot       # change of the potential since the last update that the robot caused;
float64[] contribution_human       # and that the person caused. Negative resolves the conflict

# So far in this person's encounter. Between encounters, t_start is NaN.
float64[] t_start                  # s, on the clock of the stamps
float64[] intensity                # s, the potential integrated over time
float64[] responsibility_robot     # share of the conflict resolved; negative for making it worse
float64[] responsibility_human
float64[] responsibility_std       # standard uncertainty, the larger of the two
uint8[] responsibility_reason      # one of the constants above

# Over the encounters of this run that have finished.
uint32 finished_encounters
float64 mean_intensity             # s
float64 mean_responsibility_robot  # over those where it is defined
float64 mean_responsibility_human
