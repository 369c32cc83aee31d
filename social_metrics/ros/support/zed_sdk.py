"""The process that runs Stereolabs' SDK. It needs pyzed and numpy alone, so it can have an environment of its own.

It sends each image's bodies as the wrapper's skeleton message would carry them, and reports as JSON in between.
It ends at the first error; its parent starts another.
"""

import contextlib
import importlib
import json
import signal
import time
from collections.abc import Mapping
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.sensors import BODY_FORMATS
from social_metrics.wire.zed import OBJECT_RECORD, serialize_skeletons

OPENING, OPEN, DEGRADED, FAILED, ENDED = "opening", "open", "degraded", "failed", "ended"
_BODY_FORMAT = 18  # holds every keypoint that is used, and needs no body fitting
_REBOOT_PAUSE = 0.1  # s
_INSTALL = "run get_python_api.py in the ZED SDK's folder, or set the parameter 'python' to an interpreter that has it"
_REMEDIES = {
    "CAMERA_NOT_DETECTED": "check its cable, and that the ZED wrapper is not running too",
    "INVALID_SVO_FILE": "check the file named by the parameter 'svo'",
    "INVALID_RESOLUTION": "change camera.resolution",
    "NOT_ENOUGH_GPU_MEMORY": "choose a lighter camera.model or camera.depth_mode",
}


def _import_sdk() -> Any:
    try:
        return importlib.import_module("pyzed.sl")
    except (ImportError, ValueError) as error:
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        if missing == "pyzed":
            cause = "pyzed is not installed"
        elif missing == "pyzed.sl":
            cause = "the installed pyzed is PyPI's, which is not Stereolabs': 'pip uninstall pyzed'"
        else:
            cause = f"pyzed does not load with numpy {np.__version__} and this SDK ({error})"
        raise SocialMetricsError(f"{cause}; {_INSTALL}") from error


def _require(code: Any, action: str) -> None:
    """Negative codes are warnings. SDK 4 can neither compare nor print its codes, hence `value` and `name`."""
    if code.value > 0:
        remedy = _REMEDIES.get(code.name, "run ZED_Diagnostic")
        raise SocialMetricsError(f"the ZED failed to {action}: {code.name}; {remedy}")


def _member(enumeration: Any, name: str, setting: str) -> Any:
    if name.upper() not in enumeration.__members__:
        raise SocialMetricsError(f"this ZED SDK has no '{name}'; change camera.{setting}")
    return enumeration[name.upper()]


def _camera_parameters(sl: Any, options: Mapping[str, Any]) -> Any:
    init = sl.InitParameters()
    init.coordinate_units = sl.UNIT.METER
    init.coordinate_system = sl.COORDINATE_SYSTEM.RIGHT_HANDED_Z_UP_X_FWD
    init.camera_resolution = _member(sl.RESOLUTION, options["resolution"], "resolution")
    init.depth_mode = _member(sl.DEPTH_MODE, options["depth_mode"], "depth_mode")
    init.camera_fps, init.grab_compute_capping_fps = options["capture_rate"], options["processing_rate"]
    # Flipping by gravity would swap the eyes behind the mounting's back.
    init.camera_image_flip = sl.FLIP_MODE.OFF
    init.async_grab_camera_recovery = True
    if options["svo"]:
        init.set_from_svo_file(options["svo"])
        init.svo_real_time_mode = True
    return init


def _tracking_parameters(sl: Any, options: Mapping[str, Any]) -> Any:
    tracking = sl.BodyTrackingParameters()
    tracking.enable_tracking = True
    tracking.detection_model = sl.BODY_TRACKING_MODEL[f"HUMAN_BODY_{options['model'].upper()}"]
    tracking.body_format = sl.BODY_FORMAT[f"BODY_{_BODY_FORMAT}"]
    tracking.max_range = options["max_range"]
    # Otherwise a body that is no longer seen is still reported as OK.
    tracking.prediction_timeout_s = 0.0
    return tracking


def _serialized(stamp: float, frame: str, bodies: list[Any]) -> bytes:
    records = np.zeros(len(bodies), OBJECT_RECORD)
    records["tracking_available"] = records["skeleton_available"] = True
    records["body_format"] = BODY_FORMATS.index(_BODY_FORMAT)
    for record, body in zip(records, bodies, strict=True):
        record["confidence"], record["tracking_state"] = body.confidence, body.tracking_state.value
        record["position"], record["position_covariance"] = body.position, body.position_covariance
        record["dimensions_3d"] = body.dimensions
        keypoints = np.reshape(body.keypoint, (-1, 3))
        record["skeleton_3d"][: len(keypoints)] = keypoints
    return serialize_skeletons(stamp, frame, [body.id for body in bodies], records)


def _report(pipe: Connection, state: str, text: str = "") -> None:
    pipe.send_bytes(json.dumps([state, text]).encode())


def _stream(sl: Any, camera: Any, options: Mapping[str, Any], pipe: Connection) -> None:
    runtime, detection, bodies = sl.RuntimeParameters(), sl.BodyTrackingRuntimeParameters(), sl.Bodies()
    runtime.measure3D_reference_frame = sl.REFERENCE_FRAME.CAMERA
    detection.detection_confidence_threshold = max(options["min_confidence"], 1.0)
    last_stamp = None
    while (code := camera.grab(runtime)).name != "END_OF_SVOFILE_REACHED":
        _require(code, "grab an image")
        if code.value < 0:
            _report(pipe, DEGRADED, code.name)
        if code.name == "CAMERA_REBOOTING":
            time.sleep(_REBOOT_PAUSE)
            continue
        _require(camera.retrieve_bodies(bodies, detection), "find bodies")
        stamp = bodies.timestamp.get_nanoseconds()
        if bodies.is_new and stamp != last_stamp:
            last_stamp = stamp
            pipe.send_bytes(_serialized(stamp / 1e9, options["frame"], bodies.body_list))


def _serve(options: Mapping[str, Any], pipe: Connection) -> None:
    sl = _import_sdk()
    init, tracking = _camera_parameters(sl, options), _tracking_parameters(sl, options)
    _report(pipe, OPENING)
    with contextlib.ExitStack() as opened:
        camera = sl.Camera()
        opened.callback(camera.close)
        _require(camera.open(init), "open")
        _require(camera.enable_positional_tracking(sl.PositionalTrackingParameters()), "start positional tracking")
        opened.callback(camera.disable_positional_tracking)
        _require(camera.enable_body_tracking(tracking), "start body tracking")
        opened.callback(camera.disable_body_tracking)
        _report(pipe, OPEN)
        _stream(sl, camera, options, pipe)
    _report(pipe, ENDED)


def main(descriptor: str, options: str) -> None:
    # Ctrl-C reaches the parent too, which ends this process by closing the pipe.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with Connection(int(descriptor), readable=False) as pipe, contextlib.suppress(BrokenPipeError):
        try:
            _serve(json.loads(options), pipe)
        except SocialMetricsError as error:
            _report(pipe, FAILED, str(error))
