"""Settings of the metrics."""

from dataclasses import dataclass

from social_metrics.core.settings.declaration import Section


@dataclass(frozen=True)
class EncounterSettings(Section):
    """Settings of the metrics."""


@dataclass(frozen=True)
class ConflictSettings(Section):
    """Settings of the metrics."""


@dataclass(frozen=True)
class ComfortSettings(Section):
    """Settings of the metrics."""


@dataclass(frozen=True)
class ClassicSettings(Section):
    """Settings of the metrics."""
