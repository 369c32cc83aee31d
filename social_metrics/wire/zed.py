"""The ZED wrapper's skeleton and object topics.

As objects, a body is 170 nested messages, which rclpy takes 12 times as long to make as the whole bridge needs without
them. So this is the one message whose serialised bytes are read here, with numpy.
"""

import struct
from collections.abc import Sequence

import numpy as np

from social_metrics.core.errors import MalformedMessage
from social_metrics.core.sensors import KEYPOINT_SLOTS, Bodies
from social_metrics.wire.common import Message, raw_stamp, seconds, stamp_fields

OBJECTS_TYPES = ("zed_msgs/msg/ObjectsStamped", "zed_interfaces/msg/ObjectsStamped")

# All of an Object after its two strings and its id. Padding has a name, since numpy copies no unnamed bytes.
OBJECT_RECORD = np.dtype(
    [
        ("confidence", "<f4"),
        ("position", "<f4", 3),
        ("position_covariance", "<f4", 6),
        ("velocity", "<f4", 3),
        ("tracking_available", "u1"),
        ("tracking_state", "i1"),
        ("action_state", "i1"),
        ("first_padding", "u1"),
        ("bounding_box_2d", "<u4", (4, 2)),
        ("bounding_box_3d", "<f4", (8, 3)),
        ("dimensions_3d", "<f4", 3),
        ("skeleton_available", "u1"),
        ("body_format", "i1"),
        ("second_padding", "u1", 2),
        ("head_bounding_box_2d", "<f4", (4, 2)),
        ("head_bounding_box_3d", "<f4", (8, 3)),
        ("head_position", "<f4", 3),
        ("skeleton_2d", "<f4", (KEYPOINT_SLOTS, 2)),
        ("skeleton_3d", "<f4", (KEYPOINT_SLOTS, 3)),
    ]
)
_USED = ("confidence", "position", "position_covariance", "tracking_state", "dimensions_3d", "body_format")
_LITTLE_ENDIAN_CDR = b"\x00\x01\x00\x00"
_FRAME_OFFSET = 12  # bytes: after those four, and the stamp
_SKELETON_LABEL = "Body_"
_Name = tuple[str, int, str]  # label, label_id, sublabel


def decode_bodies(message: Message | bytes) -> Bodies:
    """The people in an ObjectsStamped, given as a message or as its CDR bytes."""
    is_raw = isinstance(message, bytes | bytearray)
    stamp, frame, names, records = _read_bytes(bytes(message)) if is_raw else _read_message(message)
    has_skeleton = records["skeleton_available"] != 0
    is_person = has_skeleton | np.array([_names_a_person(name) for name in names], dtype=bool)
    records = records[is_person]
    return Bodies(
        stamp,
        frame,
        ids=np.array([_track_id(name) for name in names], dtype=np.int64)[is_person],
        state=records["tracking_state"],
        confidence=records["confidence"],
        position=records["position"],
        covariance=records["position_covariance"],
        height=records["dimensions_3d"][:, 1],
        has_skeleton=has_skeleton[is_person],
        body_format=records["body_format"],
        keypoints=records["skeleton_3d"],
    )


def serialize_skeletons(stamp: float, frame: str, ids: Sequence[int], records: np.ndarray) -> bytes:
    """The CDR bytes of a message on the skeleton topic, from an array of OBJECT_RECORD."""
    data = _LITTLE_ENDIAN_CDR + struct.pack("<iI", *stamp_fields(stamp).values())
    parts = [data, _padded(_string(frame), 4), struct.pack("<I", len(ids))]
    for number, record in zip(ids, records, strict=True):
        name = _padded(_string(f"{_SKELETON_LABEL}{number}"), 2) + struct.pack("<H", number & 0xFFFF)
        parts += [_padded(name, 4), _padded(_string(""), 4), record.tobytes()]
    return b"".join(parts)


def _names_a_person(name: _Name) -> bool:
    label, _, sublabel = name
    # The SDK files a head under the class Person, beside the body that it belongs to.
    return label.strip().lower() == "person" and "head" not in sublabel.lower()


def _track_id(name: _Name) -> int:
    """The label holds the whole id; label_id wraps at 32767."""
    label, label_id, _ = name
    number = label.removeprefix(_SKELETON_LABEL)
    if label.startswith(_SKELETON_LABEL) and number.isdecimal() and len(number) <= 10:
        return int(number)
    return -1 if label_id == -1 else label_id & 0xFFFF


def _read_message(message: Message) -> tuple[float, str, list[_Name], np.ndarray]:
    records = np.zeros(len(message.objects), OBJECT_RECORD)
    for record, item in zip(records, message.objects, strict=True):
        for field in (*_USED, "skeleton_available"):
            record[field] = getattr(item, field)
        if item.skeleton_available:
            record["skeleton_3d"] = [keypoint.kp for keypoint in item.skeleton_3d.keypoints]
    names = [(item.label, item.label_id, item.sublabel) for item in message.objects]
    return seconds(message.header.stamp), message.header.frame_id, names, records


def _read_bytes(data: bytes) -> tuple[float, str, list[_Name], np.ndarray]:
    if data[:2] != _LITTLE_ENDIAN_CDR[:2]:
        raise MalformedMessage("the ZED message is not little-endian CDR")
    offset = _FRAME_OFFSET

    def take(size: int, alignment: int) -> bytes:
        nonlocal offset
        offset += -offset % alignment + size
        if offset > len(data):
            raise MalformedMessage("the ZED message is cut short")
        return data[offset - size : offset]

    def integer(size: int, signed: bool = False) -> int:
        return int.from_bytes(take(size, size), "little", signed=signed)

    def text() -> str:
        try:
            return take(integer(4), 1)[:-1].decode()
        except UnicodeDecodeError as error:
            raise MalformedMessage("a name in the ZED message is not text") from error

    frame, names, blocks = text(), [], []
    for _ in range(integer(4)):
        names.append((text(), integer(2, signed=True), text()))
        blocks.append(take(OBJECT_RECORD.itemsize, 4))
    if len(data) - offset >= 4:
        raise MalformedMessage("the ZED message is longer than its layout; this version of zed_msgs is unknown")
    return raw_stamp(data), frame, names, np.frombuffer(b"".join(blocks), OBJECT_RECORD)


def _string(text: str) -> bytes:
    encoded = text.encode() + b"\0"
    return struct.pack("<I", len(encoded)) + encoded


def _padded(data: bytes, alignment: int) -> bytes:
    return data + bytes(-len(data) % alignment)
