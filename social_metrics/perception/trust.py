"""Which tracks are people. The camera's word, motion, or a clear human shape each suffice."""

from collections.abc import Sequence

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.core.detections import Detections
from social_metrics.perception.personhood import POSSIBLE
from social_metrics.perception.tracks import Tracks
from social_metrics.perception.view import Vantage, has_emptied

_SHAPE_MEMORY = 30.0  # detections
_CLEAR_SIGHT = 5.0  # m: further away a detection has fewer points, and weighs less
_CUT_WEIGHT = 0.3  # of a detection whose top is out of view
# The score that makes a person, and the detections' worth of zero score that every track starts with. More is asked
# under way, since of the many sides from which a moving robot sees a thing, some will look human.
_PROOF_AT_REST, _PROOF_UNDER_WAY = (0.7, 0.5), (0.73, 0.8)
_LOST_SHAPE = 0.6  # below this, shape alone no longer makes a person
_MOVING_SHAPE = POSSIBLE / 2
_LIFELESS_SHAPE = POSSIBLE / 5
_ANCHOR_LIFE = 2.0  # s: short enough that odometry's drift is no motion
_STEP = 0.2  # m from the anchor
_BEARING_ERROR = 0.015  # rad
_HINT_OF_SHAPE = 0.42
_STEPS, _WALK = 1.5, 2.8  # evidence of motion that suffices with that hint, and without
_VOUCHES = 1.2  # summed scores
_VOUCH_FADING = 0.6  # s
_UNSUPPORTED = 0.3
_FADING = 0.8  # of the evidence of motion, from one detection to the next
_CAMERA_MEMORY = 5.0  # s
STANDING = 0.2  # m/s


def note_shape(tracks: Tracks, rows: Ints, detections: Detections, columns: Ints) -> None:
    height = detections.height[columns]
    weight = np.ones(len(rows))
    if detections.view:
        distance = np.hypot(*(detections.position[columns] - detections.origin).T)
        weight = np.where(np.isnan(height), _CUT_WEIGHT, (_CLEAR_SIGHT / np.maximum(distance, _CLEAR_SIGHT)) ** 2)
    total = np.minimum(tracks["shape_weight"][rows] + weight, _SHAPE_MEMORY)
    tracks["shape"][rows] += (detections.score[columns] - tracks["shape"][rows]) * weight / total
    tracks["shape_weight"][rows] = total
    known = tracks["height"][rows]
    blended = known + (height - known) * np.maximum(weight / total, 0.1)
    tracks["height"][rows] = np.where(np.isnan(blended), np.fmax(known, height), blended)


def note_motion(tracks: Tracks, rows: Ints, detections: Detections, columns: Ints, vantages: Sequence[Vantage]) -> None:
    """Look for a step away from where each track stood. The last vantage is the detections' own."""
    places = detections.position[columns]
    step = _STEP + _BEARING_ERROR * np.hypot(*(places - detections.origin).T)
    age = detections.t - tracks["anchor_t"][rows]
    moved = np.isfinite(age) & ~tracks["is_proven"][rows] & (np.hypot(*(places - tracks["anchor"][rows]).T) > step)
    # Without a view nothing can check the motion, so the detector's word must count for more.
    moved &= detections.score[columns] > (_MOVING_SHAPE if detections.view else _LOST_SHAPE)
    if detections.view and moved.any():
        moved[moved] = _is_real_motion(
            tracks["anchor"][rows[moved]], tracks["anchor_t"][rows[moved]], places[moved], vantages
        )
    tracks["moves"][rows] = _FADING * tracks["moves"][rows] + moved
    renewed = (age > _ANCHOR_LIFE) & ~moved
    tracks["anchor"][rows[renewed]], tracks["anchor_t"][rows[renewed]] = places[renewed], detections.t


def _is_real_motion(anchors: Floats, times: Floats, places: Floats, vantages: Sequence[Vantage]) -> Bools:
    """A shadow that slides over a wall moves what is seen of it, but never frees a place nor fills a free one."""
    is_real = np.zeros(len(places), bool)
    for t in set(times.tolist()):
        then = min(vantages, key=lambda vantage: abs(vantage.t - t))
        rows = times == t
        both = np.vstack([anchors[rows], places[rows]])
        (left_before, reached_before), (left, reached) = (
            np.split(each.occupancy(both), 2) for each in (then, vantages[-1])
        )
        is_real[rows] = has_emptied(left_before, left) | has_emptied(reached, reached_before)
    return is_real


def note_camera(tracks: Tracks, rows: Ints, detections: Detections, columns: Ints, has_lidar: bool) -> None:
    """Call this before `camera_t` is renewed. The camera must insist on someone whom a working LiDAR does not see."""
    kept = np.exp(-np.abs(detections.t - tracks["camera_t"][rows]) / _VOUCH_FADING)
    is_alone = has_lidar & (tracks["shape"][rows] < _MOVING_SHAPE)
    word = detections.score[columns] * np.where(is_alone, _UNSUPPORTED, 1.0)
    tracks["vouches"][rows] = kept * tracks["vouches"][rows] + word
    tracks["camera_id"][rows] = detections.sensor_id[columns]
    tracks["camera_covariance"][rows] = detections.covariance[columns]


def are_people(tracks: Tracks, now: float, is_under_way: bool, trust_shape: bool) -> Bools:
    """Judge every track, and remember which have been proven."""
    shape, was_person = tracks["shape"], tracks["id"] > 0
    is_vouched = (tracks["vouches"] > _VOUCHES) & (now - tracks["camera_t"] < _CAMERA_MEMORY)
    is_standing = np.hypot(tracks["state"][:, 2], tracks["state"][:, 3]) < STANDING
    # A track that has slipped onto furniture stands still and looks like nobody.
    is_lifeless = is_standing & (shape < _LIFELESS_SHAPE) & (tracks["shape_weight"] >= _SHAPE_MEMORY)
    has_moved = np.where(shape > _HINT_OF_SHAPE, tracks["moves"] > _STEPS, (tracks["moves"] > _WALK) & ~is_standing)
    has_moved &= shape > _MOVING_SHAPE
    tracks["is_proven"] = is_vouched | has_moved | (tracks["is_proven"] & ~is_lifeless)
    human, doubt = _PROOF_UNDER_WAY if is_under_way else _PROOF_AT_REST
    evidence = tracks["shape_weight" if is_under_way else "hits"]
    sure_shape = shape * evidence / (evidence + doubt)
    return tracks["is_proven"] | (trust_shape & np.where(was_person, shape > _LOST_SHAPE, sure_shape > human))
