"""The few commands that talk to a live graph say so when there is no ROS."""

from importlib.util import find_spec

from social_metrics.core.errors import SocialMetricsError


def require_ros(what: str) -> None:
    if find_spec("rclpy") is None or find_spec("social_metrics.msg") is None:
        raise SocialMetricsError(
            f"{what} needs ROS 2 and this package's messages; source the workspace that holds it, or use ./dev"
        )
