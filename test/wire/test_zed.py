import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from social_metrics.core.errors import MalformedMessage
from social_metrics.wire.layouts import build, serialize, typestore
from social_metrics.wire.zed import OBJECT_RECORD, OBJECTS_TYPES, decode_bodies, serialize_skeletons
from testbed.zed_messages import ZED, body, objects_fields, thing

names = st.text("aé_ 1", max_size=9)
EXAMPLE = serialize(ZED, objects_fields(5, body(1, 3, 0), body(22, 4, 1)))


@given(st.sampled_from(OBJECTS_TYPES), names, st.lists(st.tuples(names, names, st.integers(0, 10**6)), max_size=4))
def test_bytes_and_objects_decode_alike_whatever_the_padding(type_name, frame, items):
    objects = [
        each
        for label, sublabel, number in items
        for each in (thing(label, 3, 1, 1), body(number, 3, 2, sublabel=sublabel), thing("Person", 7, 5, 0))
    ]
    fields = objects_fields(1.7e9 + 0.25, *objects, frame=frame)
    quick, ordinary = decode_bodies(serialize(type_name, fields)), decode_bodies(build(type_name, fields))
    np.testing.assert_equal(vars(quick), vars(ordinary))
    assert (quick.stamp, quick.frame) == (1.7e9 + 0.25, frame)
    assert quick.ids.tolist() == [number for *_, own in items for number in (own, 7)]


def test_the_writer_puts_each_field_where_the_layout_has_it():
    records = np.zeros(3, OBJECT_RECORD)
    for value, name in enumerate((name for name in OBJECT_RECORD.names if "padding" not in name), 1):
        records[name] = 1 if name.endswith("available") else value
    data = serialize_skeletons(2.5, "eye", [7, 123, 40_000], records)
    message = typestore().deserialize_cdr(data, ZED)
    assert bytes(typestore().serialize_cdr(message, ZED)) == data
    last = message.objects[2]
    assert (last.label, last.label_id, last.tracking_state, last.body_format) == ("Body_40000", -25536, 6, 12)
    assert (last.head_position[2], last.skeleton_3d.keypoints[69].kp[2]) == (15, 17)


def test_only_people_are_taken_from_the_object_topic():
    things = [thing("PERSON", 1, 1, 0), thing("Vehicle", 2, 2, 0), thing("Person", 3, 1, 0, sublabel="Person head")]
    things += [thing("person", -1, 4, 0), thing("Person", -25536, 5, 0)]
    assert decode_bodies(serialize(ZED, objects_fields(1, *things))).ids.tolist() == [1, -1, 40_000]


@pytest.mark.parametrize("data", [b"", EXAMPLE[:9], EXAMPLE[:-1], EXAMPLE + bytes(8), b"\0\0" + EXAMPLE[2:]])
def test_damaged_bytes_are_malformed(data):
    with pytest.raises(MalformedMessage):
        decode_bodies(data)


@given(st.integers(0, 70), st.integers(0, 255))
def test_any_changed_byte_is_read_or_refused(place, value):
    data = bytearray(EXAMPLE)
    data[place] = value
    try:
        assert len(decode_bodies(data)) <= 2
    except MalformedMessage as error:
        assert "ZED message" in str(error)
