"""The `engagement` topic, and the `signals` and `engagement_goal` that it takes in."""

import math

import numpy as np

from social_metrics.core.errors import MalformedMessage, SocialMetricsError
from social_metrics.engagement.advice import advise
from social_metrics.engagement.goals import Goal, GoalKind
from social_metrics.engagement.quality import Miscommunication
from social_metrics.engagement.signals import Channel, Signal
from social_metrics.engagement.situation import Situation
from social_metrics.engagement.spaces import Group
from social_metrics.wire.common import Fields, Message, header_fields, require_finite, seconds

ENGAGEMENT = "social_metrics/msg/Engagement"
SIGNAL = "social_metrics/msg/Signal"
GOAL = "social_metrics/msg/EngagementGoal"


def decode_signal(message: Message) -> Signal:
    try:
        return Signal(
            message.sender,
            Channel(message.channel),
            message.target,
            message.magnitude,
            message.contribution,
            message.duration,
            seconds(message.header.stamp) or None,
        )
    except (ValueError, SocialMetricsError) as error:
        raise MalformedMessage(str(error)) from error


def decode_goal(message: Message) -> Goal:
    try:
        return Goal(GoalKind(message.kind), message.target)
    except (ValueError, SocialMetricsError) as error:
        raise MalformedMessage(str(error)) from error


def decode_groups(message: Message) -> tuple[Group, ...]:
    groups = []
    for group in message.groups:
        radii = (group.o_radius, group.p_radius, group.r_radius)
        require_finite("a group", group.x, group.y, group.vx, group.vy, *radii)
        centre, velocity = np.array([group.x, group.y]), np.array([group.vx, group.vy])
        join_pose = np.array([group.join_x, group.join_y, group.join_yaw])
        groups.append(Group(group.id, tuple(group.members), group.walking, centre, velocity, *radii, join_pose))
    return tuple(groups)


def encode_engagement(situation: Situation) -> Fields:
    return {
        "header": header_fields(situation.t, situation.frame),
        "run_id": situation.run_id,
        "entities": _entities(situation),
        "believed_focus": situation.subjective_focus.ravel(),
        "miscommunications": [_miscommunication(each) for each in situation.miscommunications],
        "groups": [_group(group, situation.robot_intrusion((group,))) for group in situation.groups],
        "advice": _advice(situation),
    }


def _entities(situation: Situation) -> list[Fields]:
    entities, focus, politeness = situation.entities, situation.focus, situation.politeness
    ids = entities.ids
    bystanders: list[list[str]] = [[] for _ in ids]
    for sender, bystander in np.argwhere(politeness.bystanders):
        bystanders[sender].append(ids[bystander])
    effort = np.zeros((len(ids), len(Channel)))
    for channel, received in situation.effort.by_channel.items():
        effort[:, channel] = received[np.arange(len(ids)), focus]
    numbers = {
        "kind": entities.kind,
        "x": entities.position.real,
        "y": entities.position.imag,
        "facing": np.where(entities.facing == 0, math.nan, np.angle(entities.facing)),
        "facing_cue": entities.cue,
        "facing_confidence": entities.confidence,
        "focus_duration": situation.focus_duration,
        "state": situation.state,
        "state_to_robot": situation.state_to_robot,
        "group": situation.group,
        "effort_spent": politeness.spent,
        "effort_needed": politeness.needed,
    }
    columns = {
        "id": ids,
        "focus": situation.focus_ids,
        "effort": effort,
        "bystanders": bystanders,
        **{name: column.tolist() for name, column in numbers.items()},
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _miscommunication(found: Miscommunication) -> Fields:
    states = {"believed_state": found.subjective_state, "actual_state": found.objective_state}
    return {"observer": found.observer, "other": found.other, "kind": found.kind, **states}


def _group(group: Group, intrusion: float) -> Fields:
    return {
        **{name: getattr(group, name) for name in ("id", "members", "walking", "o_radius", "p_radius", "r_radius")},
        **dict(zip(("x", "y", "vx", "vy"), (*group.centre, *group.velocity), strict=True)),
        **dict(zip(("join_x", "join_y", "join_yaw"), group.join_pose, strict=True)),
        "intrusion": intrusion,
    }


def _advice(situation: Situation) -> Fields:
    advice, robot = advise(situation), situation.entities.robot
    return {
        "goal": vars(situation.goal),
        "focus": "" if robot is None else situation.focus_ids[robot],
        **{name: getattr(advice, name) for name in ("reached", "reason", "channel", "magnitude", "bystanders")},
        **dict(zip(("x", "y", "yaw"), advice.pose, strict=True)),
    }
