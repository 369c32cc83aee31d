"""Where each entity faces, also where a scene does not say."""

from typing import NamedTuple

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.core.scene import FacingCue, People
from social_metrics.core.vectors import Points, unit
from social_metrics.motion.averaging import Step

_SMOOTHING_TIME = 0.15  # s, of a measured facing
_FADING_TIME = 30.0  # s in which trust fades that someone still faces as they last did
ROUGH = 0.45  # the confidence, at most, of a facing that is inferred or remembered
_LEAST_CONFIDENCE = 0.2  # a cue below this gives way to the next


class Facing(NamedTuple):
    direction: Points  # of unit length; 0 where unknown
    cue: Ints  # a FacingCue
    confidence: Floats


def measured_facing(people: People) -> tuple[Facing, Points]:
    """From the head, unless the body is far more certain; and where the chest faces, 0 if unknown."""
    has_body = np.isfinite(people.body_yaw) & (people.body_yaw_confidence >= _LEAST_CONFIDENCE)
    body_confidence = np.where(has_body, people.body_yaw_confidence, 0.0)
    has_head = np.isfinite(people.head_yaw)
    has_head &= people.head_yaw_confidence >= np.maximum(body_confidence / 2, _LEAST_CONFIDENCE)
    chest = np.exp(1j * np.where(has_body, people.body_yaw, 0.0)) * has_body
    facing = Facing(
        np.where(has_head, np.exp(1j * np.where(has_head, people.head_yaw, 0.0)), chest),
        np.where(has_head, people.head_yaw_source, people.body_yaw_source * has_body),
        np.where(has_head, people.head_yaw_confidence, body_confidence),
    )
    return facing, chest


class FacingMemory:
    """A measured facing, smoothed; else the way someone walks; else the last facing, with fading confidence."""

    def __init__(self) -> None:
        self._last = Facing(np.zeros(0, complex), np.zeros(0, int), np.zeros(0))

    def update(self, measured: Facing, velocity: Points, is_walking: Bools, step: Step) -> Facing:
        direction, cue, confidence = (step.carry(column, 0) for column in self._last)
        confidence = np.minimum(confidence, ROUGH) * (step.kept(_FADING_TIME) * step.is_short)
        # A tracker's own guess from walking counts only where there is nothing better.
        is_measured = (measured.cue >= FacingCue.BODY.value) | (measured.confidence > confidence)
        by_heading = is_walking & (measured.cue < FacingCue.BODY.value)
        kept = step.kept(_SMOOTHING_TIME)
        direction = np.where(is_measured, kept * direction + (1 - kept) * measured.direction, direction)
        direction = np.where(by_heading, unit(velocity), direction)
        cue = np.where(by_heading, FacingCue.WALKING.value, np.where(is_measured, measured.cue, cue))
        confidence = np.where(by_heading, ROUGH, np.maximum(confidence, measured.confidence))
        is_known = confidence >= _LEAST_CONFIDENCE
        self._last = Facing(direction * is_known, cue * is_known, confidence * is_known)
        # The average keeps its length, or a turn right round could never get past zero.
        return self._last._replace(direction=unit(self._last.direction))
