"""A simulator that stands in for the robot, its sensors and the people around it."""
