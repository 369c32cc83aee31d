"""Stage 1: the effort that each entity receives from each other, EI = T M C A P on every channel.

Arrays over pairs are indexed [receiver, sender], with the channel in front where there is one.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.core.settings.engagement import EngagementSettings
from social_metrics.engagement.entities import Entities, Kind
from social_metrics.engagement.sight import FACING, Sight
from social_metrics.engagement.signals import Channel, Signal

DELIBERATE = (Channel.GAZE, Channel.TOUCH, Channel.GESTURE, Channel.TALKING)
_ARM_REACH = 1.2  # m between centres
_BACK = 0.6  # presence of a body seen from behind, against 1 from the front
_FOOTSTEPS = 0.02  # contribution of a stranger's steps; those of a companion have 1
_OVERHEARD = 0.25  # alignment of a signal that is meant for someone else
_MASKING = 0.25  # how much the other senders on a channel add to its background


@dataclass(frozen=True, eq=False)
class Emission:
    """What each entity sends."""

    magnitude: Floats  # (channel, sender)
    contribution: Floats  # (channel, sender)
    addressee: Ints  # (sender,) whom it deliberately addresses; -1 for nobody
    signalled: Bools  # (channel, sender): a signal or a raised hand, as against merely being there
    noise: Floats  # (channel,)

    def addressing(self, sender: int, addressee: int) -> "Emission":
        """As if the sender gave that one an ordinary signal on every deliberate channel."""
        changed = copy.deepcopy(self)
        at = list(DELIBERATE), sender
        changed.magnitude[at] = changed.contribution[at] = changed.signalled[at] = True
        changed.addressee[sender] = addressee
        return changed


@dataclass(frozen=True, eq=False)
class Effort:
    """The five factors. Each broadcasts to (channel, receiver, sender)."""

    contrast: Floats
    magnitude: Floats
    contribution: Floats
    alignment: Floats
    preference: Floats

    def interpreted(self) -> Floats:
        return self.contrast * self.magnitude * self.contribution * self.alignment * self.preference


def emission_of(entities: Entities, sight: Sight, signals: Sequence[Signal], settings: EngagementSettings) -> Emission:
    """What tracks and skeletons show, overlaid with the signals."""
    magnitude, contribution = np.zeros((len(Channel), len(entities))), np.ones((len(Channel), len(entities)))
    signalled, noise = np.zeros(magnitude.shape, bool), np.zeros(len(Channel))
    addressee = np.full(len(entities), -1)
    magnitude[Channel.WALKING] = entities.walking
    magnitude[Channel.BODY] = magnitude[Channel.BUMPING] = 1.0
    magnitude[Channel.GAZE] = entities.kind == Kind.PERSON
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
        for sender in np.flatnonzero(signalled[list(DELIBERATE)].any(axis=0) & (addressee < 0)):
            addressee[sender] = _faced(entities, sight, sender, settings.ranges[Channel.GESTURE])
    return Emission(magnitude, contribution, addressee, signalled, noise)


def effort_of(
    entities: Entities, sight: Sight, emission: Emission, together: Bools, settings: EngagementSettings
) -> Effort:
    """The factors between all pairs. `together` marks companions."""
    count = len(entities)
    is_addressed = emission.addressee == np.arange(count)[:, None]
    aim = np.where(is_addressed, 1.0, _OVERHEARD)
    view = sight.view
    alignment = np.empty((len(Channel), count, count))
    alignment[Channel.WALKING] = 1.0
    alignment[Channel.BODY] = view * frontality(-(sight.direction * entities.chest.conj()).real)
    alignment[Channel.GAZE] = view * np.maximum(sight.look.T, is_addressed & emission.signalled[Channel.GAZE])
    alignment[Channel.TOUCH] = is_addressed & (sight.distance <= _ARM_REACH)
    alignment[Channel.GESTURE] = sight.in_view * aim
    alignment[Channel.TALKING] = np.where(together, 1.0, aim)
    alignment[Channel.BUMPING] = sight.distance < entities.radius + entities.radius[:, None]
    alignment *= falloff(sight.distance, np.array(settings.ranges)[:, None, None])
    alignment[:, range(count), range(count)] = 0.0

    magnitude = emission.magnitude[:, None]
    contribution = np.repeat(emission.contribution[:, None], count, axis=1)
    contribution[Channel.WALKING] *= np.where(together | emission.signalled[Channel.WALKING], 1.0, _FOOTSTEPS)
    # Companions do not drown each other out, and no sender is its own background.
    masking = _MASKING * magnitude * contribution * alignment * ~together
    background = (emission.noise[:, None] + masking.sum(axis=2))[:, :, None] - masking
    preference = np.array(settings.preferences)[:, None, None] * (entities.kind != Kind.OBJECT)[:, None]
    return Effort(1 / (1 + background), magnitude, contribution, alignment, preference)


def self_effort(entities: Entities, settings: EngagementSettings) -> Floats:
    """What each receives from itself. Someone on their way is taken up with that, and so asks nothing by passing."""
    standing = settings.self_effort_standing
    return standing + (settings.self_effort_walking - standing) * entities.walking


def falloff(distance: Floats, half_range: Floats | float) -> Floats:
    return 1 / (1 + (distance / half_range) ** 2)


def frontality(cosine: Floats) -> Floats:
    """The presence of a body, from the cosine between its chest and the way to the receiver."""
    return (1 + _BACK) / 2 + (1 - _BACK) / 2 * cosine


def _faced(entities: Entities, sight: Sight, sender: int, half_range: float) -> int:
    """The person or robot that the sender most plainly faces; -1 if there is none."""
    look = sight.look[sender] * (entities.kind != Kind.OBJECT)
    plainness = (look >= FACING) * look**2 * falloff(sight.distance[sender], half_range)
    return int(plainness.argmax()) if plainness.any() else -1
