"""The protective stop. It needs only the 2D scan, odometry and numpy."""
