"""The robot, the people and the objects as one list, with a steady motion and facing for each."""

import enum
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.scene import ROBOT_ID, FacingCue, People, Scene
from social_metrics.core.settings import Settings

Points = np.ndarray  # complex

PERSON_RADIUS = 0.2  # m
MAX_PEOPLE = 1000  # at one moment; memory grows with the square
_LONGEST_STEP = 1.5  # s: positions further apart in time say nothing about velocity
_VELOCITY_TIME = 0.25  # s over which a velocity is taken from positions
_FACING_TIME = 0.15  # s over which a measured facing is smoothed
_HEADING_TIME = 20.0  # s in which trust fades that someone still faces the way they walked
_HEADING_CONFIDENCE = 0.6
_LEAST_CONFIDENCE = 0.2  # a cue below this gives way to the next


class Kind(enum.IntEnum):
    PERSON = 0
    ROBOT = 1
    OBJECT = 2


_KINDS = np.array([Kind.ROBOT, Kind.PERSON, Kind.OBJECT], int)


@dataclass(frozen=True, eq=False)
class Entities:
    """A row each: the robot if there is one, the people, then the objects.

    Points and directions are complex numbers, x + iy, which halves the work on every pair.
    """

    rows: dict[str, int]  # by id
    kind: Ints
    is_person: Bools
    is_object: Bools
    position: Points
    velocity: Points  # 0 where unknown
    has_velocity: Bools
    walking: Floats  # 0 standing to 1 walking
    radius: Floats
    facing: Points  # of unit length; 0 where unknown
    cue: Ints  # a FacingCue
    confidence: Floats
    chest: Points  # like facing, but the body's where that is known
    hand_raised: Bools

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(self.rows)

    @property
    def robot(self) -> int | None:
        return self.rows.get(ROBOT_ID)

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, eq=False)
class Step:
    """How one step follows from the last."""

    dt: float  # inf at the first
    earlier: Ints | None  # each entity's row at the last step, -1 for a newcomer; None if the rows are the same

    def carry(self, values: np.ndarray, fill: Any) -> np.ndarray:
        """Values of the last step, by entity or by pair, in the rows of this one."""
        if self.earlier is None:
            return values
        padded = np.full([size + 1 for size in values.shape], fill, values.dtype)
        padded[(slice(-1),) * values.ndim] = values
        return padded[np.ix_(*[self.earlier] * values.ndim)]

    def carry_rows(self, rows: Ints) -> Ints:
        """Like `carry`, for values that are themselves rows. One that is gone becomes -1."""
        if self.earlier is None:
            return rows
        moved = np.full(len(rows) + 1, -1)
        moved[self.earlier] = np.arange(len(self.earlier))
        moved[-1] = -1
        return moved[self.carry(rows, -1)]

    def kept(self, time_constant: float) -> float:
        """The share of an exponential average that outlasts this step."""
        return math.exp(-self.dt / time_constant)


class EntityMemory:
    """Turns scenes into entities. Fills in velocities and facings that a scene lacks from what went before."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings.engagement
        self._robot_radius = settings.robot.width / 2
        self._objects = as_complex(np.reshape(self._settings.object_positions, (-1, 2)))
        self._t = -math.inf
        self._rows: dict[str, int] = {}
        self._trail = np.zeros(0, complex)  # an average of past positions,
        self._trail_age = np.zeros(0)  # and of their ages
        self._heading = np.zeros(0, complex)  # its length is the confidence
        self._measured = np.zeros(0, complex)

    def update(self, scene: Scene) -> tuple[Entities, Step]:
        people, robot = scene.people, scene.robot
        step = self._advance(scene)
        first = int(robot is not None)
        among = slice(first, first + len(people))
        kind = _KINDS.repeat([first, len(people), len(self._objects)])
        position, velocity, measured, chest = np.zeros((4, len(kind)), complex)
        cue, confidence, hand_raised = np.zeros(len(kind), int), np.zeros(len(kind)), np.zeros(len(kind), bool)
        position[among], position[among.stop :] = as_complex(people.position), self._objects
        velocity[among], hand_raised[among] = as_complex(people.velocity), people.hand_raised
        measured[among], cue[among], confidence[among], chest[among] = _measured_facing(people)
        if robot is not None:
            position[0], velocity[0] = complex(*robot.position), complex(*robot.velocity)
            if math.isfinite(robot.yaw):
                measured[0], cue[0], confidence[0] = np.exp(1j * robot.yaw), FacingCue.BODY.value, 1.0

        velocity = np.where(np.isfinite(velocity), velocity, self._velocity_from(position, step))
        has_velocity = np.isfinite(velocity)
        velocity = np.where(has_velocity, velocity, 0)
        # A ramp around the walking speed, so that noise near it flips nothing.
        walking = np.minimum(np.maximum(np.abs(velocity) / self._settings.walking_speed * 1.25 - 0.75, 0.0), 1.0)
        heading = step.carry(self._heading, 0) * step.kept(_HEADING_TIME) * (step.dt <= _LONGEST_STEP)
        self._heading = np.where(walking == 1, _HEADING_CONFIDENCE * unit(velocity), heading)
        kept = step.kept(_FACING_TIME)
        self._measured = np.where(cue > 0, kept * step.carry(self._measured, 0) + (1 - kept) * measured, 0)

        by_heading = (cue < FacingCue.BODY.value) & (np.abs(self._heading) >= np.maximum(confidence, _LEAST_CONFIDENCE))
        facing = unit(np.where(by_heading, self._heading, self._measured))
        cue[by_heading], confidence[by_heading] = FacingCue.WALKING.value, np.abs(self._heading[by_heading])
        radius = np.array([PERSON_RADIUS, self._robot_radius, 0.0])[kind]
        chest = np.where(by_heading | (chest == 0), facing, chest)
        entities = Entities(
            self._rows,
            kind,
            kind == Kind.PERSON.value,
            kind == Kind.OBJECT.value,
            position,
            velocity,
            has_velocity,
            walking,
            radius,
            facing,
            cue,
            confidence,
            chest,
            hand_raised,
        )
        return entities, step

    def _advance(self, scene: Scene) -> Step:
        ids = (ROBOT_ID,) * (scene.robot is not None) + scene.people.ids + self._settings.objects
        if len(scene.people) > MAX_PEOPLE:
            raise SocialMetricsError(
                f"{len(scene.people)} people at t = {scene.t:g} s are more than the limit of {MAX_PEOPLE}; "
                "check that t is the time and id the person"
            )
        earlier = None
        if ids != tuple(self._rows):
            rows = {name: row for row, name in enumerate(ids)}
            if len(rows) < len(ids):
                twice = next(name for name in ids if ids.count(name) > 1)
                raise SocialMetricsError(
                    f"two entities are called '{twice}'; rename one, in engagement.objects if it is there"
                )
            earlier, self._rows = np.array([self._rows.get(name, -1) for name in ids], int), rows
        dt, self._t = scene.t - self._t, scene.t
        return Step(dt, earlier)

    def _velocity_from(self, position: Points, step: Step) -> Points:
        trail, age = step.carry(self._trail, np.nan), step.carry(self._trail_age, np.nan) + step.dt
        is_known = np.isfinite(age) & (step.dt <= _LONGEST_STEP)
        moved, age = np.where(is_known, position - trail, 0), np.where(is_known, age, 0.0)
        kept = step.kept(_VELOCITY_TIME)
        self._trail, self._trail_age = position - kept * moved, kept * age
        return np.where(is_known, moved / np.where(is_known, age, 1.0), np.nan)


def as_complex(points: Floats) -> Points:
    return points[..., 0] + 1j * points[..., 1]


def as_xy(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def unit(vectors: Points) -> Points:
    """The direction of each; 0 stays 0."""
    return vectors / np.maximum(np.abs(vectors), 1e-12)


def _measured_facing(people: People) -> tuple[Points, Ints, Floats, Points]:
    """Direction, cue and confidence from the head, or else from the body; and the body's own direction."""
    has_head = np.isfinite(people.head_yaw) & (people.head_yaw_confidence >= _LEAST_CONFIDENCE)
    has_body = np.isfinite(people.body_yaw) & (people.body_yaw_confidence >= _LEAST_CONFIDENCE)
    chest = np.exp(1j * np.where(has_body, people.body_yaw, 0.0)) * has_body
    return (
        np.where(has_head, np.exp(1j * np.where(has_head, people.head_yaw, 0.0)), chest),
        np.where(has_head, people.head_yaw_source, people.body_yaw_source * has_body),
        np.where(has_head, people.head_yaw_confidence, np.where(has_body, people.body_yaw_confidence, 0.0)),
        chest,
    )
