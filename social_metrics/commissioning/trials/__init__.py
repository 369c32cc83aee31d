"""A day of trials: the schedule, the folder that holds it, and the verdict on each recording."""
