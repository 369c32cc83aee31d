"""What the live stage remembers of one person. Its size is bounded by the longest encounter."""

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.settings import Settings
from social_metrics.core.trajectories import Track
from social_metrics.metrics.encounter import Encounter
from social_metrics.metrics.measuring import measure
from social_metrics.metrics.pair import Pair
from social_metrics.metrics.robot_log import RobotLog
from social_metrics.metrics.scoring import gap_middles
from social_metrics.metrics.segmentation import Segmenter, Span
from social_metrics.metrics.tallies import NEW_TALLY
from social_metrics.motion import line_fit
from social_metrics.motion.spline import estimate

NO_SAMPLES = np.full((line_fit.LENGTH, line_fit.WIDTH), np.nan)
_SAMPLE_BYTES = NO_SAMPLES[0].nbytes


class Followed:
    """A person's latest samples and tallies, and every sample of their open encounter."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.recent = NO_SAMPLES
        self.tally = NEW_TALLY.tobytes()
        self.last_seen = self.start = -np.inf
        self.approached = self.is_open = self.is_near = False
        self.others_near_at = -np.inf
        self._settings = settings
        self._segmenter: Segmenter | None = None
        self._samples = bytearray()

    def note(self, t: float, sample: bytes, distance: float, others_near: bool, log: RobotLog) -> Encounter | None:
        """Take a sample, and return the encounter that it ends, if any."""
        self.last_seen, self.is_near = t, distance <= self._settings.encounters.near
        self._samples += sample
        self.others_near_at = t if others_near else self.others_near_at
        span = None
        if self._segmenter is None:
            self._segmenter = Segmenter(t, distance, self._settings)
        else:
            span = self._segmenter.step(t, distance)
        encounter = self._measure(span, log)
        self.start, self.is_open = self._segmenter.start, self._segmenter.is_open
        self.approached = self._segmenter.approached
        if self.start == t:
            del self._samples[:-_SAMPLE_BYTES]
        elif span:
            self._samples = bytearray(self._between(self.start, t).tobytes())
        return encounter

    def finish(self, log: RobotLog) -> Encounter | None:
        """The open encounter of a person who is gone."""
        return self._measure(self._segmenter.finish() if self._segmenter else None, log)

    def _between(self, start: float, end: float) -> Floats:
        samples = np.frombuffer(self._samples).reshape(-1, line_fit.WIDTH)
        return samples[(samples[:, line_fit.T] >= start) & (samples[:, line_fit.T] <= end)]

    def _measure(self, span: Span | None, log: RobotLog) -> Encounter | None:
        """Once an encounter is over, all of its samples are the past, so it is measured as a recording would be."""
        if span is None:
            return None
        samples = self._between(span.start, span.end)
        t = samples[:, line_fit.T]
        variances = samples[:, [line_fit.POSITION_VARIANCE] * 2 + [line_fit.VELOCITY_VARIANCE] * 2]
        robot = estimate(log.covering(span.start, span.end))
        person = estimate(
            Track.of(
                t, samples[:, line_fit.POSITION], samples[:, line_fit.VELOCITY], None, variances[..., None] * np.eye(4)
            )
        )
        pair = Pair.while_both_seen(robot, person, self._settings)
        if pair is None:
            return None
        return measure(
            self.name,
            span,
            pair,
            pair.steps(np.full(len(pair.t), span.approached)),
            has_gap=bool(len(gap_middles(robot, person, self._settings.encounters.max_gap))),
            others_near=self.others_near_at >= span.start,
        )
