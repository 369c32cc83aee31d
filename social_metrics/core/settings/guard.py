"""Settings of the guard."""

from dataclasses import dataclass

from social_metrics.core.settings.declaration import Section


@dataclass(frozen=True)
class GuardSettings(Section):
    """Settings of the guard."""
