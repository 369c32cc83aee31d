"""Settings of the advisor and of legibility."""

from dataclasses import dataclass

from social_metrics.core.settings.declaration import Section


@dataclass(frozen=True)
class AdvisorSettings(Section):
    """Settings of the advisor and of legibility."""


@dataclass(frozen=True)
class LegibilitySettings(Section):
    """Settings of the advisor and of legibility."""
