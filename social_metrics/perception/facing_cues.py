"""Which way one person's chest and head point in one image, and whether a hand is up.

A camera sees few people at once, and for so few numbers plain arithmetic is many times faster than arrays.
Places seen from above are complex numbers.
"""

import cmath
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from social_metrics.core.frames import wrap_angle

Keypoints = Mapping[str, Sequence[float]]  # x, y, z in the base frame, of those that were seen

FACE = ("nose", "left_eye", "right_eye", "left_ear", "right_ear")
# An adult's keypoints seen from above, in metres: forward + i left.
_HEAD = dict(zip(FACE, (0.105, 0.08 + 0.032j, 0.08 - 0.032j, 0.075j, -0.075j), strict=True))
# The left one's place, and the widths from a small child's to a large adult's.
_PAIRS = {("left_shoulder", "right_shoulder"): (0.18j, 0.15, 0.5), ("left_hip", "right_hip"): (0.1j, 0.08, 0.36)}
_FACE_SPAN = 0.28  # m between any two keypoints of one face, with their noise
_SCALES = (0.4, 1.8)  # of a fitted shape against the adult's
_JOINT_NOISE = 0.02  # m along the line of sight, close up
_JOINT_DEPTH_SHARE = 1 / 3  # of a body's range error, by which its joints differ from each other
_SIDEWAYS_NOISE, _BEARING_NOISE = 0.01, 0.002  # m, and rad (a pixel and a half)
_HALF_CONFIDENCE = 0.35  # rad of standard deviation that make the confidence 0.5
_NECK = math.radians(120)  # no head turns farther from the chest
_HAND_ABOVE_SHOULDER, _ARM = 0.1, 0.95  # m


class Facing(NamedTuple):
    yaw: float = math.nan
    confidence: float = 0.0


def facing(keypoints: Keypoints, sight: complex, range_error: float) -> tuple[Facing, Facing]:
    """The chest's and the head's. `sight` runs from the camera to the person."""
    distance = abs(sight)
    noise = math.hypot(_JOINT_NOISE, _JOINT_DEPTH_SHARE * range_error), _SIDEWAYS_NOISE + _BEARING_NOISE * distance
    body = _fitted(_trunk(keypoints), sight / distance, *noise, unknowns=6)
    head = _fitted(_face(keypoints), sight / distance, *noise, unknowns=4)
    is_twisted = abs(wrap_angle(head.yaw - body.yaw)) > _NECK and head.confidence < body.confidence
    return body, Facing() if is_twisted else head


def hand_raised(keypoints: Keypoints) -> bool:
    """A wrist is clearly above its shoulder, and no farther from it than an arm is long."""
    for side in ("left", "right"):
        wrist, shoulder = keypoints.get(f"{side}_wrist"), keypoints.get(f"{side}_shoulder")
        if wrist and shoulder and wrist[2] - shoulder[2] > _HAND_ABOVE_SHOULDER and math.dist(wrist, shoulder) < _ARM:
            return True
    return False


def _trunk(keypoints: Keypoints) -> list[tuple[complex, complex]]:
    """Each place beside the adult's. Each pair has its own middle, since leaning says nothing of facing."""
    matches = []
    for (left, right), (model, narrowest, widest) in _PAIRS.items():
        if left in keypoints and right in keypoints:
            span = complex(*keypoints[left][:2]) - complex(*keypoints[right][:2])
            if narrowest < abs(span) < widest:
                matches += [(span / 2, model), (-span / 2, -model)]
    return matches


def _face(keypoints: Keypoints) -> list[tuple[complex, complex]]:
    """Each place beside the adult's, both from their middle. A keypoint far from most others is left out."""
    seen = [(complex(*keypoints[name][:2]), model) for name, model in _HEAD.items() if name in keypoints]
    kept = [each for each in seen if 2 * sum([abs(each[0] - other) < _FACE_SPAN for other, _ in seen]) > len(seen)]
    if not kept:
        return []
    middle, model_middle = (sum(column) / len(kept) for column in zip(*kept, strict=True))
    return [(place - middle, model - model_middle) for place, model in kept]


def _fitted(
    matches: list[tuple[complex, complex]], sight: complex, along: float, across: float, unknowns: int
) -> Facing:
    """The turn that lays the adult's keypoints on those seen, whose errors are `along` and `across` the sight.

    Weighted least squares for place = turn * model, which is linear in the complex `turn`. Depth counts less than
    place in the image, so a nose off the middle of a face says more than the depth of the ears.
    `unknowns` counts the numbers taken from the places: two for the turn, and two for each middle.
    """
    if len(matches) < 2:
        return Facing()
    # The normal equations are size * turn + skew * conj(turn) = pull, with the line of sight as the real axis.
    size, skew, pull, spread = 0.0, 0j, 0j, 0.0
    for place, model in matches:
        place /= sight
        weighted = complex(place.real / along**2, place.imag / across**2)
        size += abs(model) ** 2
        skew += model * model
        pull += weighted * model.conjugate()
        spread += (weighted * place.conjugate()).real
    size, skew = size * (along**-2 + across**-2) / 2, skew.conjugate() * (along**-2 - across**-2) / 2
    determinant = size**2 - abs(skew) ** 2
    turn = (size * pull - skew * pull.conjugate()) / determinant if determinant > 0 else 0j
    if not _SCALES[0] < abs(turn) < _SCALES[1]:
        return Facing()
    misfit = (spread - (turn * pull.conjugate()).real) / max(2 * len(matches) - unknowns, 1)
    variance = (size + (skew * turn.conjugate() / turn).real) / (determinant * abs(turn) ** 2) * max(misfit, 1)
    return Facing(wrap_angle(cmath.phase(turn * sight)), 1 / (1 + variance / _HALF_CONFIDENCE**2))
