"""ZED messages made field by field, without the simulator or the numpy codec."""

import math

import numpy as np

from social_metrics.core.settings import Settings
from social_metrics.wire.common import header_fields
from social_metrics.wire.zed import OBJECTS_TYPES

ZED = OBJECTS_TYPES[0]
CAMERA_AT_ORIGIN = Settings().changed({"mountings.camera": [0, 0, 0, 0, 0, 0]})
# Slots in BODY_18, 34 and 38, and the place on someone who faces x.
_TRUNK = {
    "left_shoulder": ((5, 5, 12), (0, 0.19, 1.42)),
    "right_shoulder": ((2, 12, 13), (0, -0.19, 1.42)),
    "left_hip": ((11, 18, 18), (0, 0.1, 0.92)),
    "right_hip": ((8, 22, 19), (0, -0.1, 0.92)),
    "left_wrist": ((7, 7, 16), (0, 0.25, 0.85)),
    "right_wrist": ((4, 14, 17), (0, -0.25, 0.85)),
}
_FACE = {
    "nose": ((0, 27, 5), (0.1, 0, 1.6)),
    "left_eye": ((15, 28, 6), (0.08, 0.03, 1.63)),
    "right_eye": ((14, 30, 7), (0.08, -0.03, 1.63)),
    "left_ear": ((17, 29, 8), (0, 0.08, 1.61)),
    "right_ear": ((16, 31, 9), (0, -0.08, 1.61)),
}


def skeleton(x, y, yaw=math.pi, head_yaw=None, body_format=2, moved=None, scale=1.0):
    """70 keypoints. `moved` adds an offset, which may be NaN, to the named ones."""
    keypoints = np.zeros((70, 3))
    for part, angle in ((_TRUNK, yaw), (_FACE, yaw if head_yaw is None else head_yaw)):
        for name, (slots, (forward, left, up)) in part.items():
            place = complex(x, y) + scale * complex(forward, left) * np.exp(1j * angle)
            keypoints[slots[body_format]] = np.add((place.real, place.imag, scale * up), (moved or {}).get(name, 0))
    return keypoints


def body(number, x, y, keypoints=None, **fields):
    keypoints = skeleton(x, y) if keypoints is None else keypoints
    return {
        **thing(f"Body_{number}", np.int64(number).astype(np.int16), x, y),
        "skeleton_available": True,
        "body_format": 2,
        "skeleton_3d": {"keypoints": [{"kp": point} for point in keypoints]},
        **fields,
    }


def thing(label, number, x, y, **fields):
    """An item of the object topic."""
    known = {"confidence": 80, "position": [x, y, 0.9], "tracking_state": 1, "dimensions_3d": [0.5, 1.8, 0.4]}
    return {"label": label, "label_id": number, **known, **fields}


def objects_fields(t, *objects, frame="zed_left_camera_frame"):
    return {"header": header_fields(t, frame), "objects": objects}
