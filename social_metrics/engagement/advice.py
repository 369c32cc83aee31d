"""Stage 4 (section III-D4): the pose, and the least effort from there, that would reach the robot's goal."""

import math
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.vectors import Points, as_xy, unit
from social_metrics.engagement.effort import Senders, Sight, alignment, falloff
from social_metrics.engagement.focus import State
from social_metrics.engagement.goals import ROBOT, GoalKind
from social_metrics.engagement.quality import drawn
from social_metrics.engagement.signals import Channel
from social_metrics.engagement.situation import Situation
from social_metrics.engagement.spaces import AROUND, ELBOW_ROOM, intrusion

_LOUDEST = 3.0  # a shout
_NOD = 0.2  # the magnitude that shows attention to someone who is already looking
_MARGIN = 1.2  # over a tie, since a tie wins nothing
_RETREATS = np.array([0.5, 1.0, 1.5, 2.0, 3.0, 4.0])  # m
_NO_POSE = (math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Advice:
    """`magnitude` is 0 where the pose is enough, and NaN where nothing would do."""

    reached: bool
    reason: str
    pose: tuple[float, float, float] = _NO_POSE  # x, y, yaw
    channel: Channel = Channel.BODY
    magnitude: float = 0.0
    bystanders: tuple[str, ...] = ()


def advise(situation: Situation) -> Advice:
    goal, entities = situation.goal, situation.entities
    if goal.kind == GoalKind.NONE or entities.robot is None:
        return Advice(True, "no goal")
    if goal.kind in (GoalKind.DISENGAGE, GoalKind.AVOID):
        return _withdraw(situation)
    partner = int(situation.focus[ROBOT])
    if partner != ROBOT:
        return _engage(situation, partner)
    if goal.kind == GoalKind.ENGAGE:
        return Advice(False, f"'{goal.target}' is not tracked", magnitude=math.nan)
    return Advice(True, "nobody is asking")


def _engage(situation: Situation, partner: int) -> Advice:
    entities = situation.entities
    name, is_object = entities.ids[partner], bool(entities.is_object[partner])
    is_won = bool(situation.states[ROBOT, partner] == State.ENGAGED)
    is_unrevealed = is_won and situation.robot_shows != partner
    reached = is_object or (is_won and not is_unrevealed)
    place = _meeting_place(situation, partner)
    if place is None:
        return Advice(reached, f"there is no room beside '{name}'", magnitude=math.nan)
    pose = (place.real, place.imag, float(np.angle(entities.position[partner] - place)))
    if is_object:
        return Advice(reached, f"attending to '{name}'", pose)
    # Keeping a focus can take effort too, so there is advice after the goal is reached.
    options = _efforts(situation, partner, pose, _NOD if is_unrevealed else 0.0)
    if not options:
        return Advice(reached, f"no signal on engagement.robot_channels would reach '{name}'", pose, magnitude=math.nan)
    channel, magnitude, bystanders = min(options, key=lambda option: (len(option[2]), option[1]))
    state = "is engaged" if reached else "cannot tell that the robot attends" if is_won else "attends elsewhere"
    return Advice(reached, f"'{name}' {state}", pose, channel, magnitude, bystanders)


def _meeting_place(situation: Situation, partner: int) -> complex | None:
    """Where to join the partner's group; for someone alone, the nearest free place in front of them."""
    entities = situation.entities
    robot, at = entities.position[ROBOT], entities.position[partner]
    for group in situation.groups:
        if group.id == situation.group[partner]:
            if group.id == situation.group[ROBOT]:
                return complex(robot)
            return None if np.isnan(group.join_pose).any() else complex(*group.join_pose[:2])
    places = at + situation.settings.talking_distance * AROUND * (unit(robot - at) or 1)
    look = Sight.of(entities, places, situation.settings.field_of_view).look[partner]
    # Coming into view is worth a walk around the person, and disturbing a group is not worth that.
    disturbance = intrusion(situation.groups, as_xy(places), radius=entities.radius[ROBOT])
    cost = 0.1 * np.abs(places - robot) - look + 4 * disturbance
    cost[~_has_room(situation, places, partner)] = np.inf
    return None if np.isinf(cost).all() else complex(places[cost.argmin()])


def _efforts(
    situation: Situation, partner: int, pose: tuple[float, float, float], least: float
) -> list[tuple[Channel, float, tuple[str, ...]]]:
    """For each channel that would do from the pose: the least magnitude, and the bystanders that it draws."""
    settings, entities = situation.settings, situation.entities
    sight = Sight.of(entities, np.array([complex(*pose[:2])]), settings.field_of_view)
    is_partner = np.arange(len(entities)) == partner
    robot = Senders(
        np.exp([1j * pose[2]]), entities.radius[:1], np.zeros(1), is_partner[:, None], situation.together[:, :1]
    )

    def per_magnitude(channel: Channel) -> Floats:
        aligned = alignment(channel, entities, sight, robot, np.ones(1, bool))
        arriving = (aligned * falloff(sight.distance, settings.ranges[channel]))[:, 0] * entities.is_person
        return arriving / (1 + situation.effort.background[channel]) * settings.preferences[channel]

    presence, needed = per_magnitude(Channel.BODY), situation.needed[:, ROBOT]
    lacking = _MARGIN * needed[partner] - presence[partner]
    if lacking <= 0 and not least:
        return [(Channel.BODY, 0.0, ())]
    options, ids = [], entities.ids
    for channel in (Channel[name.upper()] for name in settings.robot_channels):
        gain = per_magnitude(channel)
        if gain[partner] > 0 and (magnitude := max(lacking / gain[partner], least)) <= _LOUDEST:
            bystanders = np.flatnonzero(drawn(presence, presence + magnitude * gain, needed) & ~is_partner)
            options.append((channel, float(magnitude), tuple(ids[row] for row in bystanders)))
    return options


def _withdraw(situation: Situation) -> Advice:
    """The nearest free place that draws none of those concerned, facing away from them."""
    goal, entities, settings = situation.goal, situation.entities, situation.settings
    concerned = entities.is_person
    if goal.target:
        concerned = concerned & (np.arange(len(entities)) == entities.rows.get(goal.target))
    watching = concerned & (situation.focus == ROBOT)
    if not watching.any():
        return Advice(True, "out of their focus")
    if goal.kind == GoalKind.DISENGAGE:
        concerned = watching
    robot, watchers = entities.position[ROBOT], entities.position[watching].mean()
    places = (robot + _RETREATS[:, None] * AROUND * (unit(robot - watchers) or 1)).ravel()
    sight = Sight.of(entities, places, settings.field_of_view)
    presence = settings.preferences[Channel.BODY] * sight.view * falloff(sight.distance, settings.ranges[Channel.BODY])
    is_free = (_MARGIN * presence < situation.needed[:, [ROBOT]])[concerned].all(axis=0) & _has_room(situation, places)
    is_free &= intrusion(situation.groups, as_xy(places), radius=entities.radius[ROBOT]) == 0
    names = ", ".join(f"'{entities.ids[row]}'" for row in np.flatnonzero(watching))
    if not is_free.any():
        return Advice(False, f"no place near by is out of the focus of {names}", magnitude=math.nan)
    place = places[is_free.argmax()]
    return Advice(False, f"in the focus of {names}", (place.real, place.imag, float(np.angle(place - watchers))))


def _has_room(situation: Situation, places: Points, *ignored: int) -> Bools:
    others = np.delete(situation.entities.position, [ROBOT, *ignored])
    return (np.abs(places[:, None] - others) >= ELBOW_ROOM).all(axis=1)
