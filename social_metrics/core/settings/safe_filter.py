"""Settings of the safe filter."""

from dataclasses import dataclass

from social_metrics.core.settings.declaration import Section


@dataclass(frozen=True)
class SafeFilterSettings(Section):
    """Settings of the safe filter."""
