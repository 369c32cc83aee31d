"""The choices that a user makes about how an input is read."""

from dataclasses import dataclass

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.scene import ROBOT_ID

SOURCES = ("recorded", "raw")


@dataclass(frozen=True, kw_only=True)
class InputOptions:
    """Each is the command line's option of the same name."""

    robot: str = ROBOT_ID
    stationary: bool = False
    causal: bool = False
    start: float | None = None
    end: float | None = None
    source: str | None = None
    points_topic: str | None = None
    camera_topic: str | None = None
    odom_topic: str | None = None
    people_topic: str | None = None

    def __post_init__(self) -> None:
        if self.source not in (None, *SOURCES):
            raise SocialMetricsError(f"the source '{self.source}' is unknown; choose {' or '.join(SOURCES)}")
