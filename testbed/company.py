"""Small scenes for the engagement model. Places are complex numbers, x + iy."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from social_metrics.core.scene import FacingCue, People, RobotState, Scene
from social_metrics.core.settings import Settings
from social_metrics.engagement.focus import State
from social_metrics.pipeline.engagement import EngagementStage

PARKED = RobotState.at_rest()


class Someone(NamedTuple):
    at: complex
    faces: complex | None = None  # a place
    velocity: complex = 0j
    looks: complex | None = None
    hand: bool = False


def scene(t, robot=None, run_id="", **people):
    columns = {"hand_raised": np.array([each.hand for each in people.values()], bool)}
    for part, field, cue in (("body", "faces", FacingCue.BODY), ("head", "looks", FacingCue.HEAD)):
        targets = [(getattr(each, field), each.at) for each in people.values()]
        yaw = np.array([math.nan if target is None else cmath.phase(target - at) for target, at in targets])
        columns |= {f"{part}_yaw": yaw, f"{part}_yaw_source": np.isfinite(yaw) * int(cue)}
        columns[f"{part}_yaw_confidence"] = np.isfinite(yaw) * 0.9
    position = [(each.at.real, each.at.imag) for each in people.values()]
    velocity = [(each.velocity.real, each.velocity.imag) for each in people.values()]
    return Scene(t, robot, People.of(list(people), position, velocity, **columns), run_id)


def ring(names, centre=0j, radius=0.7):
    """People who stand evenly around a centre and face it."""
    places = centre + radius * np.exp(2j * np.pi * np.arange(len(names)) / len(names))
    return {name: Someone(at, centre) for name, at in zip(names, places, strict=True)}


class Room:
    """A stage with a clock. Keyword arguments are engagement settings."""

    def __init__(self, **settings):
        self.stage = EngagementStage(Settings().changed({"engagement": settings}))
        self.t = 100.0

    def run(self, seconds=1.0, robot=None, **people):
        """Let everyone stay or walk on for so long, at 10 Hz. Returns the last situation."""
        for step in range(round(seconds * 10)):
            self.t += 0.1
            moved = {name: each._replace(at=each.at + each.velocity * step / 10) for name, each in people.items()}
            self.now = self.stage.step(scene(self.t, robot, **moved))
        return self.now

    def row(self, name):
        return self.now.entities.rows[name]

    def focus(self, name):
        return self.now.focus_ids[self.row(name)]

    def state(self, name, toward):
        return State(self.now.states[self.row(name), self.row(toward)])

    def groups(self):
        return {group.id: "".join(sorted(group.members)) for group in self.now.groups}

    def faults(self):
        return {(each.observer, each.other, each.kind.name) for each in self.now.miscommunications}
