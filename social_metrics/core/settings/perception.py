"""Settings of LiDAR detection and tracking."""

from dataclasses import dataclass

from social_metrics.core.settings.declaration import Section, setting


@dataclass(frozen=True)
class LidarSettings(Section):
    """Finding people in the 3D LiDAR's clouds."""

    max_range: float = setting(15.0, "m", "People are sought up to this distance from the base", low=2, high=40)
    min_range: float = setting(
        0.9, "m", "The LiDAR is blind within this; people are carried through", low=0, high=5, source="Velodyne driver"
    )
    body_margin: float = setting(
        0.05, "m", "Points within this margin of the robot's footprint are its own body", low=0, high=2
    )
    stamp_offset: float = setting(
        0.0, "s", "How much later than odometry's clock the LiDAR stamps; taken off each stamp", low=-1e10, high=1e10
    )


@dataclass(frozen=True)
class TrackerSettings(Section):
    """Following people over time with both sensors."""

    steady_noise: float = setting(
        0.008, "m^2/s^3", "How freely velocity changes in steady walking; less is smoother", low=0.0001, high=50
    )
    agile_noise: float = setting(
        1.5, "m^2/s^3", "How freely it changes in a stop or a turn; more follows those sooner", low=0.01, high=50
    )
    max_coast: float = setting(
        0.25, "s", "How long someone hidden is still reported, outside the LiDAR's blind zone", low=0.0, high=10
    )
    max_occlusion: float = setting(
        4.0, "s", "How long someone unseen can come back under the same id", low=0.1, high=30
    )
    max_lateness: float = setting(
        0.6, "s", "Detections further than this behind the newest are dropped", low=0.05, high=2
    )
    trust_shape: bool = setting(
        True, "", "Report someone on their shape in the LiDAR alone, before they move or the camera sees them"
    )
