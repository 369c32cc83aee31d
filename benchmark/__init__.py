"""The figures of the manual. `./dev bench NAME` runs one module; those named live_* need ROS."""
