# The predicted comfort of each person, at one update of the tracker, from the past alone.
# Item i of every array, here and inside, belongs to ids[i]. What is undefined is NaN.

std_msgs/Header header  # that of the tracker's update
string run_id           # ids mean nothing across runs
string[] ids            # the people of that update, in its order

float64[] distance      # m, between centres, now
float64[] pttc          # s, projected time to collision, now; inf for someone who is not approaching
float64[] time_to_pass  # s until the closest moment of the forecast; 0 for someone who is not approaching

ComfortValues so_far    # since the encounter began
ComfortValues forecast  # for the whole encounter, if both keep their velocities from now on
