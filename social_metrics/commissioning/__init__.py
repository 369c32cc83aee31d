"""Getting a robot ready for people: checks, calibration, and the folder of a day of trials."""
