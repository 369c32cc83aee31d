"""PointCloud2 of any driver. The coordinates are read in place, without a copy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from social_metrics.core.arrays import Floats
from social_metrics.core.errors import MalformedMessage
from social_metrics.core.sensors import Cloud
from social_metrics.wire.common import Message, seconds

CLOUD = "sensor_msgs/msg/PointCloud2"

_DATATYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 8: "f8"}
_TIME_FIELDS = ("time", "t", "timestamp", "time_stamp", "offset_time")
_LONGEST_SWEEP = 1.0  # s
_NANOSECOND = 1e-9
_TIME_SAMPLES = 64


def decode_cloud(message: Message) -> Cloud:
    t, frame = seconds(message.header.stamp), message.header.frame_id
    if not message.width * message.height:
        return Cloud(t, frame, *np.empty((3, 0), np.float32))
    fields = {field.name.lower(): field for field in message.fields}
    if not fields.keys() >= set("xyz"):
        raise MalformedMessage(f"the cloud has the fields {', '.join(fields) or 'none'}, but needs x, y and z")
    x, y, z = (_column(message, fields[axis]) for axis in "xyz")
    timed = next((fields[name] for name in _TIME_FIELDS if name in fields), None)
    return Cloud(t, frame, x, y, z, None if timed is None else _point_times(_column(message, timed), t))


def _column(message: Message, field: Message) -> NDArray[Any]:
    if field.datatype not in _DATATYPES:
        raise MalformedMessage(f"the cloud's field '{field.name}' has the unknown datatype {field.datatype}")
    kind = np.dtype((">" if message.is_bigendian else "<") + _DATATYPES[field.datatype])
    step, size = message.point_step, len(message.data)
    if field.offset + kind.itemsize > step:
        raise MalformedMessage(f"the cloud's field '{field.name}' lies outside its points of {step} bytes")
    row_step = message.width * step
    if size < message.height * row_step:
        raise MalformedMessage(f"the cloud is truncated: {size} bytes of {message.height * row_step}")
    # Some drivers leave a row_step that does not fit their data, so it counts only where it does.
    if row_step < message.row_step <= size // message.height:
        row_step = message.row_step
    return np.ndarray((message.height, message.width), kind, message.data, field.offset, (row_step, step)).reshape(-1)


def _point_times(raw: NDArray[Any], stamp: float) -> Floats | None:
    """Seconds from the stamp. Drivers send seconds or nanoseconds, from the stamp or absolute: sizes tell which."""
    sample = raw[:: len(raw) // _TIME_SAMPLES | 1].astype(float)
    sample = np.sort(sample[np.isfinite(sample) & (sample != 0)])
    if len(sample) < 2:
        return None
    typical, spread = sample[len(sample) // 2], sample[-1] - sample[0]
    unit = 1.0 if spread < _LONGEST_SWEEP else _NANOSECOND
    # Near time zero both origins fit, and the nearer is right. If neither does, the points are timed by the
    # sensor's own clock and the header by the host's; such drivers stamp the start of the sweep.
    origin = min(0.0, stamp, key=lambda candidate: abs(typical * unit - candidate))
    if abs(typical * unit - origin) > _LONGEST_SWEEP:
        origin = sample[0] * unit
    if unit == 1.0 and not origin:
        return raw
    return (raw * np.float64(unit) - origin).astype(np.float32)
