"""Scoring whole tracks with hindsight."""

import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.settings import Settings
from social_metrics.core.trajectories import Trajectories
from social_metrics.metrics.encounter import Encounter
from social_metrics.metrics.measuring import measure
from social_metrics.metrics.pair import NOTABLE_GAP, Pair
from social_metrics.metrics.segmentation import Segmenter, Span
from social_metrics.metrics.summary import scene_averages, summarise
from social_metrics.motion.spline import Estimate, gaps, unbroken_estimates

Table = dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Scored:
    """The metrics of one trial. docs/metrics.md defines them."""

    encounters: list[Encounter]  # by start, then person
    steps: dict[str, Table]  # for each person, columns by name
    robot: Table  # t, x, y, vx, vy as estimated
    summary: dict[str, float]


class Trial:
    """The tracks of a trial, estimated with hindsight and paired wherever the robot and a person were both seen."""

    def __init__(self, trajectories: Trajectories, settings: Settings) -> None:
        max_gap = settings.encounters.max_gap
        self.settings = settings
        if trajectories.robot is None or not len(trajectories.robot.located().t):
            raise SocialMetricsError("there is no track of the robot; give it the id 'robot', or name it with --robot")
        self.robot_track = trajectories.robot.located()
        self.robot = unbroken_estimates(self.robot_track, max_gap)
        ends = [stretch.sharp.t[-1] for stretch in self.robot]
        self.pairs: list[tuple[str, Pair, Floats]] = []
        for name, track in trajectories.people.items():
            for person in unbroken_estimates(track, max_gap):
                first, last = (bisect.bisect_left(ends, person.sharp.t[end]) for end in (0, -1))
                for robot in self.robot[first : last + 1]:
                    if pair := Pair.while_both_seen(robot, person, settings):
                        self.pairs.append((name, pair, gap_middles(robot, person, max_gap)))
        if not self.pairs and any(len(track.t) for track in trajectories.people.values()):
            raise SocialMetricsError("the robot and the people have no time in common; put their tracks on one clock")

    def scored(self, encounters: Iterable[Encounter], steps: dict[str, Table]) -> Scored:
        ordered = sorted(encounters, key=lambda each: (each.t_start, each.person))
        robot = [stretch.sharp for stretch in self.robot]
        summary = summarise(robot, [pair for _, pair, _ in self.pairs], self.settings)
        summary |= {"people": len(steps), **scene_averages(ordered, self.settings)}
        return Scored(ordered, steps, _joined([motion.columns() for motion in robot]), summary)


def score_hindsight(trajectories: Trajectories, settings: Settings | None = None) -> Scored:
    """The encounters, per-step values and summary of a trial, each estimated from past and future samples alike."""
    settings = settings or Settings()
    trial = Trial(trajectories.checked(), settings)
    near = settings.encounters.near
    near_times = np.sort(np.concatenate([[], *(pair.t[pair.distance <= near] for _, pair, _ in trial.pairs)]))
    encounters = []
    tables: dict[str, list[Table]] = {}
    for name, pair, gap_times in trial.pairs:
        spans = [(span, _within(pair.t, span)) for span in _spans(pair)]
        approaching = np.zeros(len(pair.t), dtype=bool)
        for span, steps in spans:
            approaching[steps] |= span.approached
        table = pair.steps(approaching)
        tables.setdefault(name, []).append(table)
        for span, steps in spans:
            encounter = measure(
                name,
                span,
                pair.cut(steps),
                {column: values[steps] for column, values in table.items()},
                has_gap=bool(len(gap_times[_within(gap_times, span)])),
                others_near=len(near_times[_within(near_times, span)]) > (pair.distance[steps] <= near).sum(),
            )
            encounters += [encounter] if encounter else []
    return trial.scored(encounters, {name: _joined(parts) for name, parts in tables.items()})


def gap_middles(robot: Estimate, person: Estimate, max_gap: float) -> Floats:
    """The middle of each notable gap in the two tracks, in rising order. Past `max_gap`, even a usual step is one."""
    middles = [
        ((t[1:] + t[:-1]) / 2)[gaps(t, NOTABLE_GAP) | (np.diff(t) > max_gap)] for t in (robot.sharp.t, person.sharp.t)
    ]
    return np.sort(np.concatenate(middles))


def _spans(pair: Pair) -> Iterator[Span]:
    times, distances = pair.t.tolist(), pair.distance.tolist()
    segmenter = Segmenter(times[0], distances[0], pair.settings)
    yield from filter(None, map(segmenter.step, times[1:], distances[1:]))
    yield from filter(None, [segmenter.finish()])


def _within(t: Floats, span: Span) -> slice:
    return slice(np.searchsorted(t, span.start), np.searchsorted(t, span.end, side="right"))


def _joined(tables: Sequence[Mapping[str, Floats]]) -> Table:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
