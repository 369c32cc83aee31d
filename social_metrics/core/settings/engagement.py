"""Settings of the engagement model."""

from dataclasses import dataclass

from social_metrics.core.settings.declaration import Section


@dataclass(frozen=True)
class EngagementSettings(Section):
    """Settings of the engagement model."""
