import pytest

from social_metrics.wire.recorded import live_name, recorded_name


@pytest.mark.parametrize(
    "type_name",
    [
        "geometry_msgs/msg/Twist",
        "geometry_msgs/msg/TwistStamped",
        "geometry_msgs/msg/PoseStamped",
        "geometry_msgs/msg/PoseWithCovarianceStamped",
        "nav_msgs/msg/Path",
        "nav2_msgs/msg/SpeedLimit",
        "sensor_msgs/msg/Joy",
        "sensor_msgs/msg/JointState",
        "std_msgs/msg/Bool",
        "std_msgs/msg/Float64MultiArray",
        "trajectory_msgs/msg/JointTrajectory",
        "social_metrics/msg/Engagement",
        "social_metrics/msg/EngagementGoal",
        "ackermann_msgs/msg/AckermannDrive",
    ],
)
def test_whatever_could_command_a_robot_is_renamed(type_name):
    assert recorded_name("/any/name", type_name) == "/recorded/any/name"
    assert live_name("/recorded/any/name") == "/any/name"


@pytest.mark.parametrize(
    "type_name",
    ["sensor_msgs/msg/LaserScan", "sensor_msgs/msg/Image", "nav_msgs/msg/Odometry", "social_metrics/msg/GuardState"],
)
def test_an_observation_keeps_its_name(type_name):
    assert recorded_name("/recorded_scan", type_name) == live_name("/recorded_scan") == "/recorded_scan"
