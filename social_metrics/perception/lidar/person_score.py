"""How much a shape looks like a person. Each limit is a size of human bodies in metres, with a soft edge."""

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.perception.lidar.shapes import Outlines, Shapes

PERSON_SIZED = 0.3  # the score of something that has a person's size and nothing more
_WITHOUT_HEAD = 0.8  # the highest factor for a trunk whose head is out of view
_WITHOUT_LEGS = 0.5  # likewise, when the legs are hidden


def person_score(outline: Outlines, shape: Shapes, is_truncated: Bools, crowding: Floats) -> Floats:
    """0 for what cannot be a person, up to `PERSON_SIZED` for what could be, and up to 1 for a standing adult.

    `crowding` is the number of other points close around the upper body, as a multiple of its own.
    """
    is_rounded = np.maximum(_rising(shape.thickness, 0.008, 0.02), _falling(shape.length, 0.3, 0.6))
    possible = (
        np.maximum(_rising(outline.top, 0.98, 1.15), is_truncated)
        * _falling(outline.top, 2.0, 2.2)
        * _band(shape.length, 0.1, 0.2, 0.85, 1.15)
        * _falling(outline.bottom, 1.1, 1.4)
        * _falling(crowding, 2.0, 5.0)
        * is_rounded
    )
    head = _head(outline, shape) * np.maximum(~is_truncated, _rising(outline.top, 1.65, 1.75))
    upper_end = np.maximum(head, is_truncated * _without_head(outline, shape, crowding))
    typical = _trunk(outline, shape, crowding) * _legs(outline, shape) * upper_end
    return possible * (PERSON_SIZED + (1 - PERSON_SIZED) * typical)


def _trunk(outline: Outlines, shape: Shapes, crowding: Floats) -> Floats:
    """Convex, smooth, neither a board nor a bush, and standing clear."""
    return (
        _band(shape.length, 0.2, 0.3, 0.68, 0.85)
        * _rising(shape.width, 0.14, 0.22)
        * _band(shape.thickness, 0.01, 0.024, 0.1, 0.14)
        * _falling(shape.roughness, 0.075, 0.125)
        * _rising(shape.bulge, -0.06, 0.02)
        * np.maximum(_rising(shape.bulge, 0.0, 0.05), _rising(shape.thickness, 0.02, 0.04))
        * np.interp(crowding, (0.25, 1.0, 2.5), (1.0, 0.6, 0.0))
        * _rising(outline.points, 6, 16)
    )


def _legs(outline: Outlines, shape: Shapes) -> Floats:
    """Under the trunk, and more than a stem. Coarse beams catch little of a leg, so they prove less."""
    on_stem = _or_else(_falling(shape.leg_width, 0.08, 0.18), 0.6) * _falling(outline.bottom, 0.4, 0.55)
    return (
        _or_else(_falling(shape.leg_offset, 0.19, 0.32), _WITHOUT_LEGS)
        * _or_else(_falling(shape.leg_width, 0.66, 0.85), 1.0)
        * (1 - on_stem * np.interp(outline.beam_gap, (0.12, 0.3), (0.8, 0.45)))
    )


def _head(outline: Outlines, shape: Shapes) -> Floats:
    """Narrower than the trunk and over it, at an adult's height."""
    narrowing = _falling(shape.head_width / shape.width, 0.6, 0.85) * _falling(shape.head_width, 0.25, 0.38)
    # Far away the beams may pass above and below a head, and the highest then meets the shoulders.
    shoulders = (
        _rising(outline.beam_gap, 0.15, 0.2) * _falling(outline.top, 1.55, 1.65) * _falling(shape.head_width, 0.5, 0.6)
    )
    return (
        _or_else(np.maximum(narrowing, _WITHOUT_HEAD * shoulders) * _falling(shape.head_offset, 0.27, 0.4), 0.0)
        * _rising(outline.top + np.minimum(outline.beam_gap, 0.3) / 2, 1.35, 1.52)
        * _falling(outline.bottom, 0.8, 1.0)
    )


def _without_head(outline: Outlines, shape: Shapes, crowding: Floats) -> Floats:
    """For what leaves the view at the top: taller than a chair, and less even than a pillar."""
    return (
        _WITHOUT_HEAD
        * _band(outline.top, 1.0, 1.2, 1.75, 1.9)
        * _rising(shape.bulge, 0.0, 0.05)
        * _falling(crowding, 0.2, 0.8)
        * _rising(shape.roughness, 0.015, 0.024)
    )


def _rising(value: Floats | Ints, zero: float, one: float) -> Floats:
    return np.interp(value, (zero, one), (0.0, 1.0))


def _falling(value: Floats, one: float, zero: float) -> Floats:
    return np.interp(value, (one, zero), (1.0, 0.0))


def _band(value: Floats, least: float, low: float, high: float, most: float) -> Floats:
    return np.interp(value, (least, low, high, most), (0.0, 1.0, 1.0, 0.0))


def _or_else(value: Floats, if_unseen: float) -> Floats:
    return np.where(np.isnan(value), if_unseen, value)
