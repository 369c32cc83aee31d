"""Track confirmation: which tracks are people. Camera detections, motion, or a high LiDAR score each suffice."""

from collections.abc import Sequence

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.core.detections import Detections
from social_metrics.perception.lidar.range_image import RangeImage, is_vacated
from social_metrics.perception.lidar.shapes import PERSON_SIZED
from social_metrics.perception.tracking.tracks import Tracks

_SCORE_MEMORY = 30.0  # detections
_FULL_WEIGHT_RANGE = 5.0  # m: further away a detection has fewer points, and weighs less
_TRUNCATED_WEIGHT = 0.3  # of a detection whose top is out of view
# The mean score that confirms a track, and the weight of a prior of zero in that mean. More is asked under way:
# a moving robot sees an object from many sides, and some of them will look human.
_CONFIRM_AT_REST, _CONFIRM_UNDER_WAY = (0.7, 0.5), (0.73, 0.8)
_KEEP_SCORE = 0.6  # a track confirmed by its score alone loses its id below this
_MOVING_SCORE = PERSON_SIZED / 2
_CLUTTER_SCORE = PERSON_SIZED / 5
_ANCHOR_LIFE = 2.0  # s: short enough that odometry's drift is no motion
_STEP = 0.2  # m from the anchor
_BEARING_ERROR = 0.015  # rad
_LIKELY_SCORE = 0.42
_SOME_MOTION, _CLEAR_MOTION = 1.5, 2.8  # evidence of motion that confirms a track above that score, and below
_CAMERA_EVIDENCE = 1.2  # summed scores
_CAMERA_DECAY = 0.6  # s
_CAMERA_ONLY_WEIGHT = 0.3
_MOTION_DECAY = 0.8  # of the evidence of motion, from one detection to the next
_CAMERA_MEMORY = 5.0  # s
STANDING = 0.2  # m/s


def update_score(tracks: Tracks, rows: Ints, detections: Detections, columns: Ints) -> None:
    height = detections.height[columns]
    weight = np.ones(len(rows))
    if detections.view:
        distance = np.hypot(*(detections.position[columns] - detections.origin).T)
        weight = np.where(
            np.isnan(height), _TRUNCATED_WEIGHT, (_FULL_WEIGHT_RANGE / np.maximum(distance, _FULL_WEIGHT_RANGE)) ** 2
        )
    total = np.minimum(tracks["score_weight"][rows] + weight, _SCORE_MEMORY)
    tracks["score"][rows] += (detections.score[columns] - tracks["score"][rows]) * weight / total
    tracks["score_weight"][rows] = total
    known = tracks["height"][rows]
    blended = known + (height - known) * np.maximum(weight / total, 0.1)
    tracks["height"][rows] = np.where(np.isnan(blended), np.fmax(known, height), blended)


def update_motion(
    tracks: Tracks, rows: Ints, detections: Detections, columns: Ints, images: Sequence[RangeImage]
) -> None:
    """Look for a step away from where each track stood. The last image is the detections' own."""
    places = detections.position[columns]
    step = _STEP + _BEARING_ERROR * np.hypot(*(places - detections.origin).T)
    age = detections.t - tracks["anchor_t"][rows]
    moved = np.isfinite(age) & ~tracks["is_verified"][rows] & (np.hypot(*(places - tracks["anchor"][rows]).T) > step)
    # Without a range image nothing can check the motion, so a higher score is needed.
    moved &= detections.score[columns] > (_MOVING_SCORE if detections.view else _KEEP_SCORE)
    if detections.view and moved.any():
        moved[moved] = _is_real_motion(
            tracks["anchor"][rows[moved]], tracks["anchor_t"][rows[moved]], places[moved], images
        )
    tracks["motion_evidence"][rows] = _MOTION_DECAY * tracks["motion_evidence"][rows] + moved
    renewed = (age > _ANCHOR_LIFE) & ~moved
    tracks["anchor"][rows[renewed]], tracks["anchor_t"][rows[renewed]] = places[renewed], detections.t


def _is_real_motion(anchors: Floats, times: Floats, places: Floats, images: Sequence[RangeImage]) -> Bools:
    """Whether the old place became free or the new one occupied. A shadow that slides along a wall does neither."""
    is_real = np.zeros(len(places), bool)
    for t in set(times.tolist()):
        then = min(images, key=lambda image: abs(image.t - t))
        rows = times == t
        both = np.vstack([anchors[rows], places[rows]])
        (left_before, reached_before), (left, reached) = (
            np.split(each.occupancy(both), 2) for each in (then, images[-1])
        )
        is_real[rows] = is_vacated(left_before, left) | is_vacated(reached, reached_before)
    return is_real


def update_camera(tracks: Tracks, rows: Ints, detections: Detections, columns: Ints, has_lidar: bool) -> None:
    """Call this before `camera_t` is renewed. A detection counts less where a working LiDAR sees no body."""
    kept = np.exp(-np.abs(detections.t - tracks["camera_t"][rows]) / _CAMERA_DECAY)
    is_alone = has_lidar & (tracks["score"][rows] < _MOVING_SCORE)
    evidence = detections.score[columns] * np.where(is_alone, _CAMERA_ONLY_WEIGHT, 1.0)
    tracks["camera_evidence"][rows] = kept * tracks["camera_evidence"][rows] + evidence
    tracks["camera_id"][rows] = detections.sensor_id[columns]
    tracks["camera_covariance"][rows] = detections.covariance[columns]


def confirmed(tracks: Tracks, now: float, is_under_way: bool, trust_shape: bool) -> Bools:
    """Which tracks are people now. Also updates `is_verified`."""
    score, was_confirmed, motion = tracks["score"], tracks["id"] > 0, tracks["motion_evidence"]
    by_camera = (tracks["camera_evidence"] > _CAMERA_EVIDENCE) & (now - tracks["camera_t"] < _CAMERA_MEMORY)
    is_standing = np.hypot(tracks["state"][:, 2], tracks["state"][:, 3]) < STANDING
    # A track that has slipped onto furniture stands still and looks like nobody.
    is_clutter = is_standing & (score < _CLUTTER_SCORE) & (tracks["score_weight"] >= _SCORE_MEMORY)
    by_motion = np.where(score > _LIKELY_SCORE, motion > _SOME_MOTION, (motion > _CLEAR_MOTION) & ~is_standing)
    by_motion &= score > _MOVING_SCORE
    tracks["is_verified"] = by_camera | by_motion | (tracks["is_verified"] & ~is_clutter)
    threshold, prior_weight = _CONFIRM_UNDER_WAY if is_under_way else _CONFIRM_AT_REST
    weight = tracks["score_weight" if is_under_way else "hits"]
    by_shape = np.where(was_confirmed, score > _KEEP_SCORE, score * weight / (weight + prior_weight) > threshold)
    return tracks["is_verified"] | (trust_shape & by_shape)
