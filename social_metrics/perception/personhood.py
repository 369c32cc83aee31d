"""How much a shape looks like a person. The limits are the sizes of human bodies, not fitted weights."""

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.perception.shapes import Outlines, Shapes

POSSIBLE = 0.3  # the score of something that has a person's size and nothing more
_HEADLESS = 0.75  # how sure a trunk can make us when the head is out of view
_LEGLESS = 0.5  # likewise, when the legs are hidden
_UNMISSED_HEAD = 0.2  # m between beams, up to which one of them must hit a head


def person_score(outline: Outlines, shape: Shapes, is_cut: Bools, crowding: Floats) -> Floats:
    """0 for what cannot be a person, up to `POSSIBLE` for what could be, and up to 1 for a standing adult.

    `crowding` is the number of other points close around the upper body, as a multiple of its own.
    """
    possible = (
        np.where(is_cut, _ramp(outline.top, 2.2, 2.0), _band(outline.top, 0.98, 1.15, 2.0, 2.2))
        * _band(shape.length, 0.1, 0.2, 0.85, 1.15)
        * _ramp(outline.bottom, 1.4, 1.1)
        * _ramp(crowding, 5.0, 2.0)
        * np.maximum(_ramp(shape.thickness, 0.008, 0.02), _ramp(shape.length, 0.6, 0.3))
    )
    trunk = (
        _band(shape.length, 0.2, 0.3, 0.68, 0.85)
        * _ramp(shape.width, 0.14, 0.22)
        * _band(shape.thickness, 0.01, 0.024, 0.1, 0.14)
        * _ramp(shape.roughness, 0.125, 0.075)
        * _ramp(shape.bulge, -0.06, 0.03)
        * np.interp(crowding, (0.25, 1.0, 2.5), (1.0, 0.6, 0.0))
        * _ramp(outline.points, 6, 16)
    )
    on_stem = np.nan_to_num(_ramp(shape.leg_width, 0.18, 0.08), nan=1.0) * _ramp(outline.bottom, 0.55, 0.4)
    legs = (
        np.nan_to_num(_ramp(shape.leg_offset, 0.32, 0.19), nan=_LEGLESS)
        * np.nan_to_num(_ramp(shape.leg_width, 0.85, 0.66), nan=1.0)
        * (1 - on_stem * np.interp(outline.beam_gap, (0.12, 0.3), (0.8, 0.25)))
    )
    narrowing = _ramp(shape.head_width / shape.width, 0.9, 0.65) * _ramp(shape.head_width, 0.42, 0.3)
    # Far away the beams may pass above and below a head, and the highest then meets the shoulders.
    missed_head = (
        _HEADLESS * _ramp(outline.beam_gap, _UNMISSED_HEAD - 0.05, _UNMISSED_HEAD) * _ramp(outline.top, 1.65, 1.55)
    )
    head = np.nan_to_num(np.maximum(narrowing, missed_head * _ramp(shape.head_width, 0.6, 0.5))) * np.nan_to_num(
        _ramp(shape.head_offset, 0.4, 0.27)
    )
    whole = (
        head * _ramp(outline.top + np.minimum(outline.beam_gap, 0.3) / 2, 1.3, 1.5) * _ramp(outline.bottom, 1.0, 0.8)
    )
    headless = (
        _HEADLESS
        * _ramp(shape.bulge, 0.0, 0.05)
        * _ramp(shape.roughness, 0.015, 0.028)
        * _ramp(outline.top, 1.0, 1.2)
        * _ramp(outline.top, 1.9, 1.75)
    )
    typical = trunk * legs * np.where(is_cut, np.maximum(headless, whole), whole)
    return possible * (POSSIBLE + (1 - POSSIBLE) * typical)


def _ramp(value: Floats, zero: float, one: float) -> Floats:
    return np.minimum(np.maximum((value - zero) / (one - zero), 0.0), 1.0)


def _band(value: Floats, least: float, low: float, high: float, most: float) -> Floats:
    return np.interp(value, (least, low, high, most), (0, 1, 1, 0))
