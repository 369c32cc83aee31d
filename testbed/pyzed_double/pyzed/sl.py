"""A double of Stereolabs' `pyzed.sl`, as strict as its release 4.2.

ZED_SCRIPT names a JSON file with a list for each opening: the result of `open`, then of each `grab`. The last
repeats. Beside error names there are "freeze", "crash" and "repeat". Calls are logged next to that file.
"""

import ctypes
import enum
import json
import os
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

SCRIPT = Path(os.environ["ZED_SCRIPT"])
LOG = SCRIPT.with_suffix(".log")


def _enum(name, members):
    return enum.Enum(name, members, start=0)


ERROR_CODE = _enum(
    "ERROR_CODE",
    {
        "CORRUPTED_FRAME": -2,
        "CAMERA_REBOOTING": -1,
        "SUCCESS": 0,
        "CAMERA_NOT_DETECTED": 4,
        "END_OF_SVOFILE_REACHED": 14,
    },
)
UNIT = _enum("UNIT", "MILLIMETER METER")
COORDINATE_SYSTEM = _enum("COORDINATE_SYSTEM", "IMAGE RIGHT_HANDED_Z_UP_X_FWD")
RESOLUTION = _enum("RESOLUTION", "HD1080 HD1200 HD720 SVGA VGA AUTO")
DEPTH_MODE = _enum("DEPTH_MODE", "NONE PERFORMANCE QUALITY ULTRA NEURAL NEURAL_PLUS")
FLIP_MODE = _enum("FLIP_MODE", "OFF ON AUTO")
REFERENCE_FRAME = _enum("REFERENCE_FRAME", "WORLD CAMERA")
BODY_TRACKING_MODEL = _enum("BODY_TRACKING_MODEL", "HUMAN_BODY_FAST HUMAN_BODY_ACCURATE HUMAN_BODY_MEDIUM")
BODY_FORMAT = _enum("BODY_FORMAT", "BODY_18 BODY_34 BODY_38")
OBJECT_TRACKING_STATE = _enum("OBJECT_TRACKING_STATE", "OFF OK SEARCHING TERMINATE")


def _with_only(attributes, **methods):
    return type("Parameters", (), {"__slots__": attributes.split(), **methods})


def _log(text):
    with LOG.open("a") as log:
        print(text, file=log)


InitParameters = _with_only(
    "coordinate_units coordinate_system camera_resolution depth_mode camera_fps grab_compute_capping_fps "
    "camera_image_flip async_grab_camera_recovery svo_real_time_mode",
    set_from_svo_file=lambda _, path: _log(f"svo {Path(path).name}"),
)
PositionalTrackingParameters = _with_only("set_as_static")
BodyTrackingParameters = _with_only("enable_tracking detection_model body_format max_range prediction_timeout_s")
RuntimeParameters = _with_only("measure3D_reference_frame")
BodyTrackingRuntimeParameters = _with_only("detection_confidence_threshold")
Bodies = _with_only("timestamp is_new body_list")


def _body(number, x, keypoints):
    return SimpleNamespace(
        id=number,
        tracking_state=OBJECT_TRACKING_STATE.OK,
        confidence=90.0,
        position=np.array([x, 0.0, 0.5]),
        position_covariance=np.zeros(6),
        dimensions=np.array([0.5, 1.7, 0.4]),
        keypoint=keypoints,
    )


class Camera:
    def open(self, init, /):
        assert (init.coordinate_units.name, init.coordinate_system.name) == ("METER", "RIGHT_HANDED_Z_UP_X_FWD")
        openings = json.loads(SCRIPT.read_text())
        earlier = LOG.read_text().split().count("open") if LOG.exists() else 0
        _log("open")
        result, *self._grabs = openings[min(earlier, len(openings) - 1)]
        return ERROR_CODE[result]

    def enable_positional_tracking(self, parameters, /):
        _log("enable_positional_tracking")
        return ERROR_CODE.SUCCESS

    def enable_body_tracking(self, parameters, /):
        assert (parameters.body_format.name, parameters.prediction_timeout_s) == ("BODY_18", 0)
        _log("enable_body_tracking")
        return ERROR_CODE.SUCCESS

    def grab(self, runtime, /):
        time.sleep(0.02)
        result = self._grabs.pop(0) if len(self._grabs) > 1 else self._grabs[0]
        if result == "freeze":
            # PyDLL keeps the interpreter's lock, as that release does.
            ctypes.PyDLL(None).sleep(120)
        if result == "crash":
            os._exit(3)
        if result == "repeat":
            return ERROR_CODE.SUCCESS
        self._stamp = time.time_ns()
        return ERROR_CODE[result]

    def retrieve_bodies(self, bodies, parameters, /):
        facing_camera = np.full((18, 3), np.nan, np.float32)
        facing_camera[[5, 2]] = (3, -0.18, 0.9), (3, 0.18, 0.9)
        bodies.timestamp = SimpleNamespace(get_nanoseconds=lambda: self._stamp)
        bodies.is_new = True
        bodies.body_list = [_body(70_000, 3, facing_camera), _body(2, 5, np.zeros((0, 3), np.float32))]
        return ERROR_CODE.SUCCESS

    def disable_body_tracking(self):
        _log("disable_body_tracking")

    def disable_positional_tracking(self):
        _log("disable_positional_tracking")

    def close(self):
        _log("close")
