"""Stage 1 (section III-D1): the effort that each entity receives from each other, EI = T M C A P on every channel.

That is Eq. 6: contrast, magnitude, contribution, alignment and preference. The paper gives no form for any of the five,
so those here are ours. Arrays over pairs are [receiver, sender].
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.core.settings.engagement import EngagementSettings
from social_metrics.core.vectors import Points
from social_metrics.engagement.entities import ROUGH, Entities
from social_metrics.engagement.signals import CHANNELS, Channel, Signal

FACING = 0.5  # the least `look` that counts as facing something: 41 degrees
SQUARELY = 0.75  # within 23 degrees
_GAZE_LIMIT = math.tan(math.radians(60))
_ROUGH_LIMIT = math.tan(math.radians(75))  # for an uncertain facing
_PERIPHERY = 0.1  # what is left of a still sight at the edge of view
DELIBERATE = (Channel.GAZE, Channel.TOUCH, Channel.GESTURE, Channel.TALKING)
_ARM_REACH = 1.2  # m between centres
_BACK = 0.6  # presence of a body seen from behind, against 1 from the front
_FOOTSTEPS = 0.02  # contribution of a stranger's steps; those of a companion have 1
_OVERHEARD = 0.25  # alignment of a signal that is meant for someone else
_MASKING = 0.25  # how much the other senders on a channel add to its background


@dataclass(frozen=True, eq=False)
class Sight:
    """Who can see what, and how squarely: from each entity (rows) to each of some points (columns)."""

    distance: Floats
    direction: Points
    look: Floats  # 1 dead ahead, 0 from the limit on, and 0 for an unknown facing
    in_view: Bools  # true for an unknown facing, and for the robot, whose LiDAR sees all round

    @staticmethod
    def of(entities: Entities, points: Points, field_of_view: float) -> "Sight":
        offset = points - entities.position[:, None]
        distance = np.abs(offset)
        direction = offset / np.maximum(distance, 1e-9)
        bearing = direction * entities.facing.conj()[:, None]
        tangent = np.abs(bearing.imag) / np.maximum(bearing.real, 1e-9)
        limit = np.where(entities.confidence <= ROUGH, _ROUGH_LIMIT, _GAZE_LIMIT)[:, None]
        look = np.maximum(1 - tangent / limit, 0.0) * (bearing.real > 0)
        sees_all_round = (entities.facing == 0) | ~entities.is_person
        return Sight(distance, direction, look, (bearing.real >= math.cos(field_of_view / 2)) | sees_all_round[:, None])

    @cached_property
    def view(self) -> Floats:
        """How well something that keeps still is noticed: 1 dead ahead, 0 outside the field of view."""
        return self.in_view * (_PERIPHERY + (1 - _PERIPHERY) * self.look**2)


@dataclass(frozen=True, eq=False)
class Emission:
    """EE: what each entity sends."""

    magnitude: Floats  # (channel, sender)
    contribution: Floats  # (channel, sender)
    addressee: Ints  # (sender,) whom it deliberately addresses; -1 for nobody
    signalled: Bools  # (channel, sender): a signal or a raised hand, as against merely being there
    noise: Floats  # (channel,)


@dataclass(frozen=True, eq=False)
class Senders:
    """How the senders stand toward the receivers."""

    chest: Points  # (sender,)
    radius: Floats
    look: Floats  # [receiver, sender]
    addresses: Bools
    together: Bools


@dataclass(frozen=True, eq=False)
class Effort:
    """What each entity receives from each other."""

    by_channel: dict[Channel, Floats]  # only the channels that are in use
    total: Floats
    background: Floats  # (channel, receiver): the noise, and the masking by all senders but the robot

    def on(self, *channels: Channel) -> Floats:
        return sum((self.by_channel[each] for each in channels if each in self.by_channel), np.zeros_like(self.total))


def emission_of(entities: Entities, sight: Sight, signals: Sequence[Signal], settings: EngagementSettings) -> Emission:
    """What tracks and skeletons show, overlaid with the signals."""
    magnitude, contribution = np.zeros((len(CHANNELS), len(entities))), np.ones((len(CHANNELS), len(entities)))
    signalled, noise = np.zeros(magnitude.shape, bool), np.zeros(len(CHANNELS))
    addressee = np.full(len(entities), -1)
    magnitude[Channel.WALKING] = entities.walking
    magnitude[Channel.BODY] = magnitude[Channel.BUMPING] = 1.0
    magnitude[Channel.GAZE] = entities.is_person
    magnitude[Channel.GESTURE] = signalled[Channel.GESTURE] = entities.hand_raised
    for signal in sorted(signals, key=lambda signal: signal.magnitude):
        if not signal.sender:
            noise[signal.channel] = signal.magnitude
            continue
        at = signal.channel, entities.rows[signal.sender]
        magnitude[at], contribution[at], signalled[at] = signal.magnitude, signal.contribution, True
        if signal.target and signal.target != signal.sender:
            addressee[at[1]] = entities.rows[signal.target]
    if signalled.any():
        for sender in np.flatnonzero(signalled[list(DELIBERATE)].any(axis=0) & (addressee < 0)).tolist():
            addressee[sender] = _faced(entities, sight, sender, settings.ranges[Channel.GESTURE])
    return Emission(magnitude, contribution, addressee, signalled, noise)


def effort_of(
    entities: Entities, sight: Sight, emission: Emission, together: Bools, settings: EngagementSettings
) -> Effort:
    """EI, Eq. 6, between all pairs, and its sum over the channels. `together` marks companions."""
    rows = np.arange(len(entities))
    receives = (rows != rows[:, None]) & ~entities.is_object[:, None]
    # Companions do not drown each other out.
    masks = _MASKING * ~together
    senders = Senders(entities.chest, entities.radius, sight.look.T, emission.addressee == rows[:, None], together)
    by_channel, total = {}, np.zeros(receives.shape)
    background = np.repeat(emission.noise[:, None], len(rows), axis=1)
    for channel, sent in zip(CHANNELS, emission.magnitude.sum(axis=1).tolist(), strict=True):
        if not sent:
            continue
        magnitude, contribution = emission.magnitude[channel], emission.contribution[channel]
        if channel == Channel.WALKING:
            contribution = contribution * np.where(together | emission.signalled[channel], 1.0, _FOOTSTEPS)
        aligned = alignment(channel, entities, sight, senders, emission.signalled[channel]) * receives
        if not aligned.any():
            continue
        arriving = magnitude * contribution * aligned * falloff(sight.distance, settings.ranges[channel])
        masking = masks * arriving
        everything = background[channel] + masking.sum(axis=1)
        contrast = 1 / (1 + everything[:, None] - masking)
        by_channel[channel] = contrast * arriving * settings.preferences[channel]
        total += by_channel[channel]
        background[channel] = everything if entities.robot is None else everything - masking[:, entities.robot]
    return Effort(by_channel, total, background)


def alignment(channel: Channel, entities: Entities, sight: Sight, senders: Senders, signalled: Bools) -> Floats | Bools:
    """A, but for its fall with distance: how well the two are placed for a channel. `sight` is of the senders."""
    match channel:
        case Channel.WALKING:
            return np.ones(1)
        case Channel.BODY:
            cosine = -(sight.direction * senders.chest.conj()).real
            return sight.view * ((1 + _BACK) / 2 + (1 - _BACK) / 2 * cosine)
        case Channel.GAZE:
            return sight.view * np.maximum(senders.look, senders.addresses & signalled)
        case Channel.TOUCH:
            return senders.addresses & (sight.distance <= _ARM_REACH)
        case Channel.GESTURE:
            return sight.in_view * np.where(senders.addresses, 1.0, _OVERHEARD)
        case Channel.TALKING:
            return np.where(senders.addresses | senders.together, 1.0, _OVERHEARD)
        case Channel.BUMPING:
            return sight.distance < senders.radius + entities.radius[:, None]


def self_effort(entities: Entities, settings: EngagementSettings) -> Floats:
    """What each receives from itself. Someone on their way is taken up with that, and so asks nothing by passing."""
    standing = settings.self_effort_standing
    return standing + (settings.self_effort_walking - standing) * entities.walking


def falloff(distance: Floats, half_range: float) -> Floats:
    return 1 / (1 + (distance / half_range) ** 2)


def _faced(entities: Entities, sight: Sight, sender: int, half_range: float) -> int:
    """The person or robot that the sender most plainly faces; -1 if there is none."""
    look = sight.look[sender] * ~entities.is_object
    plainness = (look >= FACING) * look**2 * falloff(sight.distance[sender], half_range)
    return int(plainness.argmax()) if plainness.any() else -1
