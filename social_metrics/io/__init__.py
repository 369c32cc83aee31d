"""Bags and tables in, files out. Nothing here needs ROS."""
