"""Bags, tables, scoring, studies and reports, all without ROS."""
