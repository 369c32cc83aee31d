"""People who carry out their steps under social forces. Places and velocities are complex: x + iy."""

import cmath
import math

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.frames import wrap_angle
from social_metrics.sim.scenario import Person, Scenario, Step
from social_metrics.sim.state import (
    COLUMNS,
    GAIT_PHASE,
    HAND,
    HEAD_YAW,
    STANDING_SPEED,
    VX,
    VY,
    YAW,
    YAW_RATE,
    Script,
    X,
    Y,
)
from social_metrics.sim.world import World

_RELAXATION = 0.5  # s in which a walker makes up a difference in velocity (Helbing and Molnar, 1995)
_TOP_SPEED = 1.3  # times the preferred one (the same source)
_PERSON_RADIUS, _ROBOT_RADIUS = 0.25, 0.42  # m
_PUSH, _PUSH_REACH = 4.0, 0.12  # m/s^2 at contact, and m over which it fades
_DODGE, _DODGE_REACH, _FORESIGHT = 2.5, 0.2, 2.0  # the same for a predicted closest pass, and s over which it fades
_KEEP_RIGHT = 0.03  # m: decides a meeting that is exactly head on
_ARRIVED, _PASSED = 0.12, 0.5  # m from a place to stop at, and from one to walk through
_BODY_TURN, _HEAD_TURN, _HAND_RATE = 3.5, 5.0, 2.5  # rad/s, rad/s, 1/s
_NECK = 1.3  # rad that the head turns from the chest
_IDLE = Step()


def step_rate(speed: Floats, height: Floats) -> Floats:
    """Steps a second: 1.8 for an adult at 1.3 m/s, rising with the root of speed."""
    return 2.1 * np.sqrt(speed / height)


class _Plan:
    """One person's progress through their steps."""

    def __init__(self, person: Person, rows: dict[str, int], random: np.random.Generator) -> None:
        self._person, self._rows, self._random = person, rows, random
        self._row = rows[person.id]
        self._begin(0)

    def _step(self, index: int) -> Step:
        steps = self._person.steps
        return steps[index % len(steps)] if steps and (self._person.loop or index < len(steps)) else _IDLE

    def _begin(self, index: int) -> None:
        self._index, self._arrived_at = index, math.inf
        self._current = step = self._step(index)
        self._through = self._step(index + 1).moves and not (step.wait or step.until_robot_within or step.approach)
        self._goal = complex(*step.to) + complex(*self._person.shift) if step.to else 0j
        if step.wander:
            corner, opposite = np.reshape(step.wander, (2, 2))
            self._goal = complex(*(corner + (opposite - corner) * self._random.random(2)))

    def intent(self, t: float, places: list[complex]) -> tuple[complex, float, float, bool]:
        """The wanted velocity, the bearings to face and to look at (NaN for none), and whether a hand is up."""
        step, place = self._current, places[self._row]
        wanted = self._velocity(t, places) if self._arrived_at == math.inf else 0j
        near = not step.until_robot_within or abs(places[0] - place) <= step.until_robot_within
        if step is not _IDLE and t - self._arrived_at >= step.wait and near:
            self._begin(self._index + 1)
            wanted = self._velocity(t, places)
        faced = step.face or step.approach
        toward = places[self._rows[faced]] if faced else complex(*step.face_point) if step.face_point else None
        face = math.nan if toward is None else cmath.phase(toward - place)
        look = cmath.phase(places[self._rows[step.look]] - place) if step.look else face
        return wanted, face, look, step.hand

    def _velocity(self, t: float, places: list[complex]) -> complex:
        step = self._current
        offset = (places[self._rows[step.approach]] if step.approach else self._goal) - places[self._row]
        left = abs(offset) - (step.distance if step.approach else 0)
        if not step.moves or left < (_PASSED if self._through or step.wander else _ARRIVED):
            self._arrived_at = t
            return 0j
        speed = step.speed or self._person.speed
        # Aiming short by what they will still coast stops them on the spot.
        return offset / abs(offset) * (speed if self._through else min(speed, left / (2 * _RELAXATION) + _ARRIVED))


class Walkers:
    """All people of a scenario. They move the rows from 1 on of the state table."""

    def __init__(self, scenario: Scenario, world: World, heights: Floats, random: np.random.Generator) -> None:
        self._people, self._world, self._heights = scenario.people, world, heights
        rows = {name: row for row, name in enumerate(scenario.ids)}
        self._first_phase = random.uniform(0, math.tau, len(heights))
        self._plans = [_Plan(person, rows, random) for person in self._people]
        self._scripts = {rows[p.id]: Script(p.track, p.yaw) for p in self._people if p.track}
        self._avoids = np.array([person.avoids for person in self._people], dtype=bool)
        self._speeds = np.array([person.speed for person in self._people])
        self._contact = _PERSON_RADIUS + np.array([_ROBOT_RADIUS] + [_PERSON_RADIUS] * len(heights))

    def first_state(self, robot: Floats) -> Floats:
        """The table at time 0. Whoever starts by walking is already under way."""
        state = np.zeros((1 + len(self._people), COLUMNS))
        state[0] = robot
        for row, person in zip(state[1:], self._people, strict=True):
            row[[X, Y]], row[YAW] = np.add(person.start, person.shift), person.yaw
        places = (state[:, X] + 1j * state[:, Y]).tolist()
        for row, plan in zip(state[1:], self._plans, strict=True):
            wanted, face, _, _ = plan.intent(0.0, places)
            row[[VX, VY]] = wanted.real, wanted.imag
            row[YAW] = cmath.phase(wanted) if wanted else row[YAW] if math.isnan(face) else face
        state[1:, HEAD_YAW], state[1:, GAIT_PHASE] = state[1:, YAW], self._first_phase
        self._follow_scripts(0.0, state)
        return state

    def advance(self, t: float, dt: float, state: Floats) -> None:
        """Move the people in the table from `t` to `t + dt`."""
        if not self._plans:
            return
        places, velocities = state[:, X] + 1j * state[:, Y], state[:, VX] + 1j * state[:, VY]
        known = places.tolist()
        wanted, face, look, hand = map(np.array, zip(*(plan.intent(t, known) for plan in self._plans), strict=True))
        walking, velocity = wanted != 0, velocities[1:]
        # People stop within a step, faster than they change course.
        force = (wanted - velocity) * np.where(walking, 1 / _RELAXATION, 2 / _RELAXATION)
        if (pushed := walking & self._avoids).any():
            force += pushed * self._repulsion(places, velocities)
        new = velocity + force * dt
        limit = _TOP_SPEED * np.maximum(np.maximum(self._speeds, np.abs(wanted)), np.abs(velocity) / _TOP_SPEED)
        speed = np.minimum(np.abs(new), limit)
        new *= limit / np.maximum(np.abs(new), limit)
        place, people = places[1:] + (velocity + new) / 2 * dt, state[1:]
        people[:, X], people[:, Y], people[:, VX], people[:, VY] = place.real, place.imag, new.real, new.imag
        _turn(people, np.where(walking & (speed > STANDING_SPEED), np.angle(new), face), look, dt)
        people[:, HAND] += _limited(hand - people[:, HAND], _HAND_RATE * dt)
        self._follow_scripts(t + dt, state)
        people[:, GAIT_PHASE] += math.pi * dt * step_rate(np.hypot(people[:, VX], people[:, VY]), self._heights)

    def _follow_scripts(self, t: float, state: Floats) -> None:
        for row, script in self._scripts.items():
            state[row, : YAW_RATE + 1] = script.at(t)
            state[row, HEAD_YAW] = state[row, YAW]

    def _repulsion(self, places: np.ndarray, velocities: np.ndarray) -> np.ndarray:
        """Away from whoever is near now, from where others will pass, and from the nearest obstacle."""
        offset, relative = places[1:, None] - places, velocities[1:, None] - velocities
        force = _fading(offset, self._contact, _PUSH, _PUSH_REACH)
        speed = np.abs(relative) + 1e-9
        until = -(offset * relative.conj()).real / speed**2
        miss = offset + relative * (until - 1j * _KEEP_RIGHT / speed)
        force += _fading(miss, self._contact, _DODGE, _DODGE_REACH) * (until > 0) * np.exp(-np.abs(until) / _FORESIGHT)
        total = force.sum(axis=1)
        if len(self._world.solids):
            away = self._world.away_from_obstacles(places[1:])
            nearest = away[np.arange(len(away)), np.abs(away).argmin(axis=1)]
            total += _fading(nearest, _PERSON_RADIUS, _PUSH, _PUSH_REACH)
        return total


def _fading(offset: np.ndarray, contact: Floats | float, strength: float, reach: float) -> np.ndarray:
    distance = np.abs(offset) + 1e-9
    return offset * (strength * np.exp(np.minimum((contact - distance) / reach, 1)) / distance)


def _limited(change: Floats, limit: float) -> Floats:
    return np.minimum(np.maximum(change, -limit), limit)


def _turn(people: Floats, face: Floats, look: Floats, dt: float) -> None:
    """Turn chest and head toward their bearings; where those are NaN, the chest stays and the head centres."""
    yaw, head = people[:, YAW], people[:, HEAD_YAW]
    yaw += np.where(np.isnan(face), 0, _limited(wrap_angle(face - yaw), _BODY_TURN * dt))
    neck = np.where(np.isnan(look), 0, _limited(wrap_angle(look - yaw), _NECK))
    head += _limited(yaw + neck - head, _HEAD_TURN * dt)
