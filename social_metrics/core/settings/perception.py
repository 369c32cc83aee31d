"""Settings of LiDAR detection and tracking."""

from dataclasses import dataclass

from social_metrics.core.settings.declaration import Section


@dataclass(frozen=True)
class LidarSettings(Section):
    """Settings of LiDAR detection and tracking."""


@dataclass(frozen=True)
class TrackerSettings(Section):
    """Settings of LiDAR detection and tracking."""
