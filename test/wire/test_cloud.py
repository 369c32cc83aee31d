import array

import numpy as np
import pytest

from social_metrics.core.errors import MalformedMessage
from social_metrics.wire.cloud import CLOUD, decode_cloud
from social_metrics.wire.common import header_fields
from social_metrics.wire.layouts import build
from testbed.scans import encode_cloud

POINTS = np.random.default_rng(0).normal(0, 5, (600, 3)).astype(np.float32)
SWEEP = np.linspace(0, 0.1, len(POINTS))
DATATYPES = {"u1": 2, "u2": 4, "u4": 6, "f4": 7, "f8": 8}
XYZ = {"x": ("f4", 0), "y": ("f4", 4), "z": ("f4", 8)}
LAYOUTS = {
    "robosense": (16, XYZ | {"intensity": ("f4", 12)}),
    "velodyne": (22, XYZ | {"intensity": ("f4", 12), "ring": ("u2", 16), "time": ("f4", 18)}),
    "hesai": (26, XYZ | {"intensity": ("f4", 12), "ring": ("u2", 16), "timestamp": ("f8", 18)}),
    "livox": (26, XYZ | {"intensity": ("f4", 12), "tag": ("u1", 16), "timestamp": ("f8", 18)}),
    "ouster": (48, XYZ | {"intensity": ("f4", 16), "t": ("u4", 20), "ring": ("u2", 26), "range": ("u4", 32)}),
    "shuffled": (40, {"ring": ("u2", 0), "z": ("f8", 3), "x": ("f4", 30), "y": ("f8", 13)}),
}


def cloud_fields(driver, stamp=1.7e9, rows=1, row_padding=0, order="<", **columns):
    step, fields = LAYOUTS[driver]
    formats, offsets = [order + kind for kind, _ in fields.values()], [offset for _, offset in fields.values()]
    table = np.zeros(len(POINTS), {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": step})
    for name, column in (dict(zip("xyz", POINTS.T, strict=True)) | columns).items():
        table[name] = column
    data = np.pad(table.view(np.uint8).reshape(rows, -1), ((0, 0), (0, row_padding)))
    return {
        "header": header_fields(stamp, "lidar"),
        "height": rows,
        "width": len(POINTS) // rows,
        "fields": [
            {"name": n, "offset": at, "datatype": DATATYPES[kind], "count": 1} for n, (kind, at) in fields.items()
        ],
        "is_bigendian": order == ">",
        "point_step": step,
        "row_step": data.shape[1],
        "data": data.ravel(),
        "is_dense": True,
    }


def points_of(message):
    cloud = decode_cloud(message)
    return np.column_stack([cloud.x, cloud.y, cloud.z])


@pytest.mark.parametrize("driver", LAYOUTS)
@pytest.mark.parametrize("shape", [{}, {"rows": 20}, {"rows": 20, "row_padding": 6}, {"order": ">"}])
def test_every_layout_gives_the_same_points(driver, shape):
    assert np.array_equal(points_of(build(CLOUD, cloud_fields(driver, **shape))), POINTS)


@pytest.mark.parametrize("container", [np.asarray, lambda data: array.array("B", data.tobytes())])
def test_coordinates_are_not_copied(container):
    message = build(CLOUD, cloud_fields("ouster", rows=20))
    message.data = container(message.data)
    assert np.shares_memory(decode_cloud(message).x, np.frombuffer(message.data, np.uint8))


@pytest.mark.parametrize("stamp", [0.5, 2128.0, 1.7e9])
def test_all_four_kinds_of_point_time_become_seconds_from_the_stamp(stamp):
    def times(driver, **column):
        return decode_cloud(build(CLOUD, cloud_fields(driver, stamp, **column))).time

    assert times("velodyne", time=SWEEP - 0.1) == pytest.approx(SWEEP - 0.1, abs=1e-6)
    assert times("ouster", t=SWEEP * 1e9) == pytest.approx(SWEEP, abs=1e-6)
    assert times("hesai", timestamp=stamp + SWEEP) == pytest.approx(SWEEP, abs=1e-6)
    assert times("livox", timestamp=(stamp + SWEEP) * 1e9) == pytest.approx(SWEEP, abs=1e-6)
    assert times("hesai", timestamp=77_000 + SWEEP) == pytest.approx(SWEEP, abs=1e-6)
    assert times("robosense") is None
    assert times("velodyne") is None


def test_an_empty_cloud_is_accepted():
    assert points_of(build(CLOUD, {})).shape == (0, 3)
    assert points_of(build(CLOUD, encode_cloud(1.0, "lidar", POINTS[:0]))).shape == (0, 3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": np.zeros(100, np.uint8)}, "truncated"),
        ({"point_step": 8}, "outside"),
        ({"fields": [{"name": "range", "datatype": 7}]}, "needs x, y and z"),
        ({"fields": [{"name": axis, "datatype": 9} for axis in "xyz"]}, "datatype 9"),
    ],
)
def test_a_broken_cloud_is_refused_with_its_cause(change, cause):
    with pytest.raises(MalformedMessage, match=cause):
        decode_cloud(build(CLOUD, cloud_fields("velodyne") | change))


@pytest.mark.parametrize("driver", LAYOUTS)
def test_agrees_with_sensor_msgs_py(driver):
    oracle = pytest.importorskip("sensor_msgs_py.point_cloud2", reason="sensor_msgs_py comes only with ROS 2")
    from social_metrics.ros.support import messages

    message = messages.build(messages.message_class(CLOUD), cloud_fields(driver, rows=20))
    expected = oracle.read_points(message)
    assert np.array_equal(points_of(message), np.column_stack([expected[axis] for axis in "xyz"]))
