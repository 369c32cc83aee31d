"""Statistics on scored trials: comfort ratings against the kinematics, and conditions against each other."""
