"""`pip install`: the command line and library, without ROS. colcon uses CMakeLists.txt instead."""

from setuptools import find_namespace_packages, setup

code = find_namespace_packages(include=["social_metrics", "social_metrics.*"], exclude=["*.__pycache__"])
# The data folders sit at the top, where ROS expects them, and go inside the package in a wheel.
data = {f"social_metrics.share.{folder}": folder for folder in ("config", "msg", "resource")}

setup(
    packages=[*code, *data],
    package_dir=data,
    package_data={package: ["*", "*/*", "*/*/*"] for package in data},
)
