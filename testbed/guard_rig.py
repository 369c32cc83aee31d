"""Made-up scans, and a guard that is fed them while its robot stays where it is."""

import math

import numpy as np

from social_metrics.core.odometry import Odometry
from social_metrics.core.settings import Settings
from social_metrics.pipeline.guard import GuardStage
from social_metrics.safety.guard.decision import CYCLE
from social_metrics.safety.guard.scan import Scan
from social_metrics.wire.common import header_fields
from testbed.guard_world import LEG_RADIUS, World, room

BEAMS = 720
STEP = math.tau / BEAMS
CENTRED = {"mountings.scanner": [0.0, 0.0, 0.2, 0.0, 0.0, 0.0]}
CALIBRATED = {"guard.calibrated_speed": 2.8, "guard.calibrated_sideways_speed": 2.8, "guard.deceleration": 2.5}
_random = np.random.default_rng(0)


def ranges_with(*legs, walls=(), angles=None):
    """A noisy scan from the middle of a large room, with a leg at each given point."""
    angles = np.arange(BEAMS) * STEP - math.pi if angles is None else angles
    world = World([*room(-12, 12, -12, 12), *walls], [(leg, LEG_RADIUS) for leg in legs])
    return (world.cast(0j, np.exp(1j * angles), 0) + _random.normal(0, 0.005, len(angles))).astype(np.float32)


def scan_of(ranges, t=0.0, angle_min=-math.pi, step=STEP, range_min=0.05, range_max=20.0):
    return Scan(t, "laser", angle_min, step, range_min, range_max, np.asarray(ranges, np.float32))


def scan_fields(ranges, t, **changes):
    geometry = {"angle_min": -math.pi, "angle_max": math.pi - STEP, "angle_increment": STEP}
    limits = {"range_min": 0.05, "range_max": 20.0}
    return {"header": header_fields(t, "laser"), "ranges": ranges} | geometry | limits | changes


class Rig:
    """Each call of `run` goes on from the last."""

    def __init__(self, changes=None, starts_latched=False):
        self.stage = GuardStage(Settings().changed(CENTRED | (changes or {})), starts_latched)
        self._cycles = 0

    @property
    def t(self):
        return 1000 + self._cycles * CYCLE

    def run(self, duration, command=(0.5, 0, 0), scan=None, measured=(0, 0, 0)):
        """The decisions. `scan` makes a scan, or None, from the time; None for the others leaves that input out."""
        decisions = []
        for _ in range(round(duration / CYCLE)):
            if measured is not None:
                self.stage.on_odometry(Odometry(self.t, 0, 0, 0, *measured), self.t)
            if self._cycles % 5 == 0 and (made := (scan or seeing())(self.t)):
                self.stage.on_scan(made, self.t)
            if command is not None:
                self.stage.on_command(command, self.t)
            decisions.append(self.stage.step(self.t))
            self._cycles += 1
        return decisions

    def after(self, *arguments, **options):
        """The state and the reason at the end of a run."""
        last = self.run(*arguments, **options)[-1]
        return last.state, last.reason


def seeing(*legs, walls=(), beams=None, **geometry):
    """A maker of scans for `Rig.run`. `beams` is an index and the value that those beams get."""

    def make(t):
        ranges = ranges_with(*legs, walls=walls)
        if beams:
            ranges[beams[0]] = beams[1]
        return scan_of(ranges, t, **geometry)

    return make


def under_way(changes=None, command=(0.5, 0, 0), measured=(0, 0, 0)):
    """A rig whose guard has started and passes the command."""
    rig = Rig(changes)
    assert rig.after(2.6, command, measured=measured) == ("clear", "")
    return rig
