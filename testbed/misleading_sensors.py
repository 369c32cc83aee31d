"""Seeded closed-loop trials with a sensor that misleads, and with sound ones that only seem to."""

import cmath
import dataclasses
import math
from typing import NamedTuple

import numpy as np

from social_metrics.core.odometry import Odometry
from social_metrics.pipeline.guard import GuardStage
from social_metrics.safety.guard.decision import CYCLE, STOP
from social_metrics.safety.guard.kinematics import REST, Twist
from social_metrics.safety.guard.scan import Scan
from testbed.guard_trials import random_base
from testbed.guard_world import Gait, Run, Scanner, Walker, World, room

REASONS = {"scan_misaligned", "scan_obstructed", "odometry_frozen", "odometry_inconsistent"}
_LASTING = REASONS - {"odometry_frozen"}
SPEEDS = (0.3, 0.6, 1.0, 1.4, 2.0, 2.8)
PLACES = {
    "plain hall": room(-90, 90, -1.6, 1.6),
    "hall": room(-2, 40, -1.6, 1.6),
    "room": room(-3, 11.5, -4, 5) + room(2, 3, 3, 5) + room(6, 8, -4, -3),
}
OPEN_PLACES = {
    "open ground": room(-4, -3, -9, 9),
    "yard": room(-3, 30, -14, 6),
    "way out": [(-9 + 1.6j, 5 + 1.6j), (-9 - 1.6j, 5 - 1.6j), (5 + 1.6j, 5 + 9j), (5 - 1.6j, 5 - 9j)],
    "door": [*room(3, 3.15, 0.6, 6), *room(3, 3.15, -6, -0.6), (-3 - 6j, -3 + 6j)],
}


class Outcome(NamedTuple):
    """`reasons` are those of `REASONS` in the order in which they came, once for each stop."""

    label: str
    reasons: list
    has_touched: bool
    run: Run


class _Link(GuardStage):
    """While the link is down, the base keeps its last command for half a second, and then brakes."""

    is_down = staticmethod(lambda t: False)
    _heard = (-math.inf, REST)

    def step(self, now):
        decision = super().step(now)
        if not self.is_down(now):
            self._heard = now, decision.command
            return decision
        return decision._replace(command=self._heard[1] if now - self._heard[0] < 0.5 else REST)


class Trial:
    """A drive at someone who stands in the lane. The seed picks the base, the scanner, the speed and the place."""

    def __init__(self, seed, places=PLACES, has_person=True, heading=0.0, **settings):
        self.random = random = np.random.default_rng([6, seed])
        self.speed, place = float(random.choice(SPEEDS)), str(random.choice(list(places)))
        self.failure = random.choice([np.inf, np.inf, np.nan, 0.0])
        self.has_noise = bool(random.integers(3))
        beams, base = int(random.choice([360, 720, 720, 1440])), random_base(random)
        self.distance = 2 + 3 * self.speed
        self.twist = Twist(self.speed, 0.0, 0.0)
        way = cmath.rect(1.0, heading)
        person = Walker(way * complex(self.distance, random.uniform(-0.15, 0.15)), 0j)
        world = World([(way * a, way * b) for a, b in places[place]], walkers=[person] * has_person)
        self.run = Run(world, _Link(base.calibrated(**settings)), base, seed, yaw=heading, scanner=Scanner(beams))
        self.run.tamper = self._tamper
        self.on_scan = self.on_odometry = lambda reading: reading
        self.label = f"seed {seed}: {place}, {self.speed} m/s, {beams} beams, {self.failure}, noise {self.has_noise}"

    def _tamper(self, run, reading):
        if isinstance(reading, Scan):
            scan = self.on_scan(reading)
            return dataclasses.replace(scan, ranges=np.where(scan.ranges == np.inf, self.failure, scan.ranges))
        if not self.has_noise:
            reading = dataclasses.replace(reading, vx=run.velocity.real, vy=run.velocity.imag, yaw_rate=run.yaw_rate)
        return self.on_odometry(reading)

    def drive(self, detail="", duration=None):
        def is_held(run):
            return len(run.decisions) > 150 and all(each.reason in _LASTING for each in run.decisions[-150::30])

        run = self.run.drive(self.twist, duration or self.distance / self.speed + 4, is_held)
        stops = [each.reason if each.state == STOP else "" for each in run.decisions]
        reasons = [now for last, now in zip(["", *stops], stops, strict=False) if now != last and now in REASONS]
        has_touched = bool(((run.clearances() <= 0) & (np.array(run.speeds) > 0)).any())
        return Outcome(f"{self.label}, {detail}", reasons, has_touched, run)


def _angles(scan):
    return scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))


def turned_scanner(seed, degrees=(180, 180, 90, -90, 135, -60, 45, -30, 20)):
    trial, error = Trial(seed), degrees[seed % len(degrees)]
    trial.on_scan = lambda scan: dataclasses.replace(scan, angle_min=scan.angle_min + math.radians(error))
    return trial.drive(f"{error} degrees")


def mirrored_scanner(seed):
    """A mirror shows only in a turn, so the person stands on an arc."""
    trial = Trial(seed, {"room": room(-4, 11, -10, 10), "wide hall": room(-90, 90, -8, 8)}, has_person=False)
    curvature = trial.random.choice([-1, 1]) * trial.random.uniform(0.25, 0.6)
    trial.twist = Twist(trial.speed, 0.0, curvature * trial.speed)
    trial.distance = min(trial.distance, 2.5 / abs(curvature))
    trial.run.world.walkers.append(Walker(trial.twist.after(trial.distance / trial.speed).position, 0j))
    trial.on_scan = lambda scan: dataclasses.replace(scan, angle_min=math.pi, angle_increment=-scan.angle_increment)
    return trial.drive(f"curvature {curvature:.2f}")


def _with_wedge(trial, degrees, start, growth):
    def fail(scan):
        half = math.radians(degrees) / 2 * min((trial.run.t - start) / growth, 1.001)
        return dataclasses.replace(scan, ranges=np.where(np.abs(_angles(scan)) < half, np.inf, scan.ranges))

    trial.on_scan = fail
    duration = max(start, 0) + growth + trial.distance / 0.3 + 4  # long enough to creep up to the person
    return trial.drive(f"{degrees} degrees over {growth:.1f} s", duration)


_WEDGES = (25, 30, 45, 60, 90, 180, 300)


def sudden_wedge(seed):
    trial = Trial(seed)
    return _with_wedge(trial, _WEDGES[seed % 7], trial.random.uniform(1, 3), 0.01)


def growing_wedge(seed):
    trial = Trial(seed)
    return _with_wedge(trial, _WEDGES[seed % 7], trial.random.uniform(1, 2), trial.random.uniform(0.5, 4))


def wedge_from_the_start(seed):
    return _with_wedge(Trial(seed), _WEDGES[seed % 7], -1, 0.01)


def cover(seed):
    trial = Trial(seed)
    return _with_wedge(trial, 360, trial.random.uniform(1, 2), trial.random.uniform(2, 10))


def fading(seed):
    """A cover under which more and more beams fail, all over the scan."""
    trial = Trial(seed)
    start, growth = trial.random.uniform(1, 2), trial.random.uniform(2, 10)

    def fail(scan):
        has_failed = trial.random.random(len(scan.ranges)) < (trial.run.t - start) / growth
        return dataclasses.replace(scan, ranges=np.where(has_failed, np.inf, scan.ranges))

    trial.on_scan = fail
    return trial.drive(f"over {growth:.1f} s", start + growth + 3)


def dropped_link(seed, is_standing=False):
    """The outcome's run has `resumed`, the time at which the link came back."""
    trial, last = Trial(seed, has_person=False), []
    start = trial.random.uniform(1.5, 3.0) + 2 * is_standing
    end = trial.run.resumed = start + trial.random.uniform(1.5, 4.0)
    trial.run.guard.is_down = lambda t: start <= t < end

    def repeat(odometry):
        if not trial.run.guard.is_down(odometry.t):
            last[:] = [odometry]
        return dataclasses.replace(last[0], t=odometry.t, x=last[0].x + last[0].vx * (odometry.t - last[0].t))

    trial.on_odometry = repeat
    if is_standing:
        trial.run.drive(trial.twist, 1.2).drive(REST, start - 1.1)
    return trial.drive(f"down from {start:.1f} to {end:.1f} s", end + 2.5 - trial.run.t)


def dropped_link_at_rest(seed):
    return dropped_link(seed, is_standing=True)


def _has_ramped_up(run):
    """Whether the robot set off again, and on a ramp. The guard can know of the link only once the base responds."""
    commands = np.array([each.command.vx for each in run.decisions[math.ceil(run.resumed / CYCLE) :]])
    is_on_ramp = commands <= 1.5 * CYCLE * (1 + np.arange(len(commands)))
    return commands.max() > 0.25 and bool(is_on_ramp[round(run.base.delay / CYCLE) + 2 :].all())


def zero_twist(seed):
    trial = Trial(seed, heading=seed)
    trial.on_odometry = lambda odometry: dataclasses.replace(odometry, vx=0.0, vy=0.0, yaw_rate=0.0)
    return trial.drive()


def twist_along_the_world(seed, headings=(180, 90, -90, 135, -45, 30)):
    heading = headings[seed % len(headings)]
    trial = Trial(seed, heading=math.radians(heading))

    def turn(odometry):
        velocity = complex(odometry.vx, odometry.vy) * cmath.rect(1.0, odometry.yaw)
        return dataclasses.replace(odometry, vx=velocity.real, vy=velocity.imag)

    trial.on_odometry = turn
    return trial.drive(f"heading {heading}")


# Each fault, and the reason that it must be given.
FAULTS = {
    turned_scanner: "scan_misaligned",
    mirrored_scanner: "scan_misaligned",
    sudden_wedge: "scan_obstructed",
    growing_wedge: "scan_obstructed",
    wedge_from_the_start: "scan_obstructed",
    cover: "scan_obstructed",
    fading: "scan_obstructed",
    dropped_link: "odometry_frozen",
    dropped_link_at_rest: "odometry_frozen",
    zero_twist: "odometry_inconsistent",
    twist_along_the_world: "odometry_inconsistent",
}


def failings(trial, outcome):
    """What went wrong in a run of this trial."""
    if trial not in FAULTS:
        return ["a false stop"] * bool(outcome.reasons)
    reason, found = FAULTS[trial], ["a contact"] * outcome.has_touched
    is_blind = reason == "scan_obstructed" and outcome.run.decisions[-1].reason == "scan_blind"
    if outcome.reasons[-1:] != [reason] and not is_blind:
        found.append("no stop that names it")
    if reason == "odometry_frozen":
        return found + ["no ramp"] * (not _has_ramped_up(outcome.run))
    return found + ["a second start"] * (len(outcome.reasons) > 1)


def _wandering(trial, strafes=False):
    """Speeds up, weaves, brakes hard and sets off again."""
    phase, sway = trial.random.uniform(0, math.tau), trial.random.choice([0.0, 0.3, 1.0])

    def plan(run):
        speed = trial.speed * (run.t % 4 < 3.2)
        sideways = 0.7 * speed * math.sin(1.5 * run.t + phase) * strafes
        return Twist(speed * (not strafes or run.t > 3), sideways, sway * math.cos(2.5 * run.t))

    trial.twist = plan
    return trial.drive(f"sway {sway}", 8)


def open_places(seed):
    """In turn with a view all round, of 270 degrees and of 180."""
    trial = Trial(seed, OPEN_PLACES | PLACES, has_person=False)

    def narrow(scan):
        cut = len(scan.ranges) * (seed % 3) // 8
        ranges = scan.ranges[cut : len(scan.ranges) - cut]
        return dataclasses.replace(scan, angle_min=scan.angle_min + cut * scan.angle_increment, ranges=ranges)

    trial.on_scan = narrow
    return _wandering(trial)


def short_sighted_scanner(seed):
    """It states a range of 12 m, but loses walls that are much nearer, or that it sees at a glancing angle."""
    trial = Trial(seed, OPEN_PLACES | PLACES, has_person=False)
    reach = trial.random.uniform(5, 10)
    trial.on_scan = lambda scan: dataclasses.replace(scan, ranges=np.where(scan.ranges > reach, np.inf, scan.ranges))
    return _wandering(trial)


def poor_odometry(seed):
    """In turn: the Scout's pose, a constant pose, a pose that jumps, and wrong scales of yaw rate and speed."""
    trial = Trial(seed, OPEN_PLACES | PLACES, has_person=False, heading=seed)
    scout = [0j]

    def as_the_scout(odometry):
        scout[0] += CYCLE * (odometry.vx * cmath.rect(1.0, odometry.yaw) + 1j * odometry.vy)
        return dataclasses.replace(odometry, x=scout[0].real, y=scout[0].imag)

    def jumping(odometry):
        turn = 0.3 * (odometry.t // 1.1)
        position = complex(odometry.x + odometry.t // 0.7, odometry.y) * cmath.rect(1.0, turn)
        return dataclasses.replace(odometry, x=position.real, y=position.imag, yaw=odometry.yaw + turn)

    trial.on_odometry = [
        as_the_scout,
        lambda odometry: Odometry(odometry.t, 0, 0, 0, odometry.vx, odometry.vy, odometry.yaw_rate),
        jumping,
        lambda odometry: dataclasses.replace(odometry, yaw_rate=1.26 * odometry.yaw_rate),
        lambda odometry: dataclasses.replace(odometry, vx=1.15 * odometry.vx, yaw_rate=odometry.yaw_rate / 1.26),
    ][seed % 5]
    return _wandering(trial, strafes=seed % 5 == 0 or seed % 3 == 0)


def crowd(seed):
    """Up to 20 walkers. In half of the runs they all go the robot's way, at its speed or twice that.

    In a third they wear long coats, and so move as one piece.
    """
    trial = Trial(seed, {"open ground": OPEN_PLACES["open ground"]} | PLACES, has_person=False)
    random = trial.random
    pace = min(trial.speed * random.choice([1, 2]), 2.0)
    for _ in range(random.choice([1, 2, 6, 20])):
        start = complex(random.uniform(-5, 8), random.choice([-1, 1]) * random.uniform(0.8, 1.4))
        velocity = pace + 0j if seed % 2 else cmath.rect(random.uniform(0.5, 1.8), random.uniform(0, math.tau))
        gait = Gait() if seed % 3 else Gait(swing=0.0, stance=0.0, radius=0.2)
        trial.run.world.walkers.append(Walker(start, velocity, random.uniform(0, math.tau), gait))
    return trial.drive(f"{len(trial.run.world.walkers)} walkers at {pace * (seed % 2)}", 8)


SOUND = (open_places, short_sighted_scanner, poor_odometry, crowd)
