"""Seeded closed-loop trials. The benchmark runs thousands of each, and the tests a few.

`make_guard` turns settings into whatever guards the base.
"""

import cmath
import dataclasses
import math

import numpy as np

from social_metrics.pipeline.guard import GuardStage
from social_metrics.safety.guard.decision import CYCLE, STOP
from social_metrics.safety.guard.kinematics import Twist
from social_metrics.safety.guard.scan import Scan
from testbed.guard_world import HALF_WIDTH, Base, Run, Scanner, Walker, World, room

TOP_SPEED = 2.8
HALL_HALF_WIDTH = 1.6
SHOULDER = 0.25  # m from a person's centre


def random_base(random):
    return Base(
        delay=CYCLE * int(random.integers(3, 11)),
        deceleration=random.uniform(1.5, 4.0),
        yaw_deceleration=random.uniform(2.0, 8.0),
        skids=bool(random.integers(2)),
        pitch=math.radians(random.uniform(0, 1)) * int(random.integers(2)),
    )


def random_twist(random):
    """Ahead, backward, sideways, any way or on the spot; a third at top speed, and half of them turning."""
    kind = random.integers(6)
    if kind == 5:
        return Twist(0.0, 0.0, random.choice([-1, 1]) * random.uniform(0.5, 2.0))
    direction = [0, 0, math.pi, random.choice([-1, 1]) * math.pi / 2, random.uniform(0, math.tau)][kind]
    velocity = cmath.rect(min(random.uniform(0.3, 4.0), TOP_SPEED), direction)
    return Twist(velocity.real, velocity.imag, random.uniform(-1.2, 1.2) * int(random.integers(2)))


def _settled(run):
    return run.t > 1 and run.is_at_rest and all(each.state == STOP for each in run.decisions[-3:])


def among_obstacles(seed, make_guard=GuardStage):
    """A planner that looks at nothing drives at a post or a wall. In half of the runs it changes its mind abruptly."""
    random = np.random.default_rng([1, seed])
    base, first = random_base(random), random_twist(random)
    second = random_twist(random) if random.integers(2) else first
    speed = abs(first.velocity)
    # Far enough along for the base to have reached the speed.
    ahead = (0.7 * speed + random.uniform(0.8, 1.6)) if speed else 0.0
    switch = 0.7 + speed / 3 + ahead * random.uniform(0.5, 1.0)
    posts, walls = [], room(-11, 11, -11, 11)
    targets = [first.after(ahead), first.after(ahead * 0.7).then(second.after(random.uniform(0.5, 1.5)))]
    # Most run-ups are kept free, so that the robot does reach the speed.
    run_up = [first.after(share * ahead) for share in np.linspace(0, 0.6, 6)]
    positions, headings = np.array(run_up[: 1 if random.random() < 0.2 else None]).T
    for position, _ in [*targets, first.after(random.uniform(0, 2 * ahead))]:
        for _ in range(20):
            centre = position + cmath.rect(random.uniform(0, 0.6), random.uniform(0, math.tau))
            half = cmath.rect(random.uniform(0.2, 2.0), random.uniform(0, math.tau))
            post, wall = [(centre, random.uniform(0.05, 0.2))], [(centre - half, centre + half)]
            ends = [(end, 0.05) for end in wall[0]]  # Seen edge on, a wall is as wide as a leg.
            wall, post = (wall, ends) if random.random() < 0.4 else ([], post)
            if World(walls + wall, post).clearances([0], positions, headings).min() > (
                0.25 if len(positions) > 1 and speed else 0.03
            ):
                walls, posts = walls + wall, posts + post
                break
    run = Run(World(walls, posts), make_guard(base.calibrated()), base, seed, scanner=Scanner(beams=360))
    run.drive(first, switch, _settled).drive(second, 0.8 if second != first else 0).drive(second, 3.0, _settled)
    return run


def toward_a_walker(seed, make_guard=GuardStage):
    """The robot's speed at the moment when a person who never yields first touches it."""
    random = np.random.default_rng([2, seed])
    base, speed = random_base(random), min(random.uniform(0.2, 4.0), TOP_SPEED)
    pace = min(random.uniform(0.3, 2.2), 1.6)
    way = random.choice([1, 1, 1, -1, 1j])
    start = 1.0 + speed * (1.5 + speed / 1.5) + pace * (2.2 + speed)
    walker = Walker(way * complex(start, random.uniform(-0.3, 0.3)), -way * pace, random.uniform(0, math.tau))
    walls = [(way * first, way * last) for first, last in room(-2, 40, -HALL_HALF_WIDTH, HALL_HALF_WIDTH)]
    run = Run(World(walls, walkers=[walker]), make_guard(base.calibrated()), base, seed)

    def has_met(run):
        return ((walker.start + walker.velocity * run.t - run.position) / way).real < 0

    run.drive(Twist(speed * way.real, speed * way.imag, 0.0), 30, has_met)
    touches = np.flatnonzero(run.clearances() <= 0)
    return run.speeds[touches[0] if len(touches) else -1]


def _ranges(value):
    return lambda scan, _: dataclasses.replace(scan, ranges=np.full_like(scan.ranges, value))


# By name: whether it strikes the scans or the odometry, what becomes of a reading, and the reason to be given.
FAULTS = {
    "scans cease": (True, lambda scan, last: None, "scan_stale"),
    "scans come late": (True, lambda scan, last: _delayed(scan, last), "scan_stale"),
    "one scan repeats": (True, lambda scan, last: last, "scan_frozen"),
    "ranges repeat": (True, lambda scan, last: dataclasses.replace(last, t=scan.t), "scan_frozen"),
    "all zero": (True, _ranges(0.0), "scan_blind"),
    "all NaN": (True, _ranges(np.nan), "scan_blind"),
    "all infinite": (True, _ranges(np.inf), "scan_blind"),
    "a cover": (True, _ranges(0.101), "scan_blind"),
    "stamps jump back": (True, lambda scan, last: dataclasses.replace(scan, t=scan.t - 30), "time_jump"),
    "odometry ceases": (False, lambda odometry, last: None, "odometry_stale"),
    "odometry repeats": (False, lambda odometry, last: last, "odometry_stale"),
    "odometry is NaN": (False, lambda odometry, last: dataclasses.replace(odometry, vx=math.nan), "odometry_malformed"),
}


def _delayed(scan, last):
    return dataclasses.replace(scan, t=scan.t - 0.5) if scan.t - 0.5 > last.t else None


def with_a_fault(seed, make_guard=GuardStage):
    """By how long the robot is at rest before the stated bound, and whether the stop had the right reason."""
    random = np.random.default_rng([3, seed])
    base, twist = random_base(random), random_twist(random)
    strikes_scans, spoil, reason = list(FAULTS.values())[seed % len(FAULTS)]
    settings, last = base.calibrated(), {}
    run = Run(World(room(-10, 10, -10, 10)), make_guard(settings), base, seed)

    def remember(_, reading):
        last[isinstance(reading, Scan)] = reading
        return reading

    def tamper(_, reading):
        return spoil(reading, last[strikes_scans]) if isinstance(reading, Scan) == strikes_scans else reading

    run.tamper = remember
    run.drive(twist, random.uniform(1.0, 2.8))
    run.tamper, began, cycles = tamper, run.t, len(run.decisions)
    braking = max(abs(twist.velocity) / base.deceleration, abs(twist.yaw_rate) / base.yaw_deceleration)
    bound = settings.guard.scan_timeout + CYCLE + base.delay + braking
    run.drive(twist, bound + 1, lambda run: run.is_at_rest)
    reasons = [each.reason for each in run.decisions[cycles:] if each.state == STOP]
    return bound - (run.t - began), reasons[:1] == [reason]


def keep_to(lane, speed):
    """A planner that follows y = lane(x) by pure pursuit, and like any real one never quite stops steering."""

    def plan(run):
        x = run.position.real + max(0.5, 0.6 * speed)
        goal = (complex(x, lane(x)) - run.position) * cmath.rect(1.0, -run.yaw)
        return Twist(speed, 0.0, 2 * speed * goal.imag / abs(goal) ** 2 + 0.01 * math.sin(5 * run.t))

    return plan


def _pass(run, planner, speed, end):
    """Whether the run stopped, and its mean and least speed as shares of the request, once it was under way."""
    run.drive(planner, 0.9 + speed / 1.5)
    cycles = len(run.decisions)
    run.drive(planner, 1.5 * (end - run.position.real) / speed, lambda run: run.position.real > end)
    shares = np.array(run.speeds[cycles:]) / speed
    return any(each.state == STOP for each in run.decisions[cycles:]), shares.mean(), shares.min()


def hallway_pass(seed, speed, make_guard=GuardStage):
    """A straight pass, 0.3 m or more from the wall and from the shoulder of a briefed person who stands or walks."""
    random = np.random.default_rng([4, seed])
    base = random_base(random)
    to_person, to_wall = 0.3 + random.uniform(-0.3, 0.6, 2).clip(0)
    lane, pace = to_wall + HALF_WIDTH - HALL_HALF_WIDTH, random.uniform(-0.5, 1.6)
    meeting, when = speed**2 / 3 + 1.8 * speed, 2.5 + speed / 1.5
    pace = max(pace, 0.0)
    walker = Walker(complex(meeting + pace * when, lane + HALF_WIDTH + to_person + SHOULDER), -pace + 0j)
    world = World(room(-2, 40, -HALL_HALF_WIDTH, HALL_HALF_WIDTH), walkers=[walker])
    run = Run(world, make_guard(base.calibrated(people_keep_their_line=True)), base, seed, position=1j * lane)
    return _pass(run, keep_to(lambda x: lane, speed), speed, meeting + 1.5)


def through_a_door(seed, speed):
    """The run of a planner that starts off the axis of a door of 0.8 m, at x = 2.5, and steers through it."""
    random = np.random.default_rng([5, seed])
    base = random_base(random)
    jambs = room(2.5, 2.65, 0.4, 3) + room(2.5, 2.65, -3, -0.4)
    start, yaw = 1j * random.uniform(-0.3, 0.3), random.uniform(-0.2, 0.2)
    run = Run(World(room(-2, 8, -3, 3) + jambs), GuardStage(base.calibrated()), base, seed, start, yaw)
    return run.drive(keep_to(lambda x: 0.0, speed), 25, lambda run: run.position.real > 3.2)
