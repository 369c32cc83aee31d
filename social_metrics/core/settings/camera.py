"""Settings of the camera."""

from dataclasses import dataclass

from social_metrics.core.settings.declaration import Section


@dataclass(frozen=True)
class CameraSettings(Section):
    """Settings of the camera."""
