"""people_msgs/People, which other trackers publish and social cost map layers read."""

import numpy as np

from social_metrics.core.errors import MalformedMessage
from social_metrics.core.scene import People, Scene
from social_metrics.wire.common import Fields, Message, header_fields, seconds

PEOPLE = "people_msgs/msg/People"


def decode_people(message: Message) -> tuple[float, str, People]:
    """The stamp, the frame and the people. z is dropped: some trackers put the heading there."""
    ids = [person.name for person in message.people]
    if len({*ids, ""}) != len(ids) + 1:
        raise MalformedMessage("a person's name is empty or repeated, so they cannot be followed")
    rows = [(person.position.x, person.position.y, person.velocity.x, person.velocity.y) for person in message.people]
    state = np.array(rows).reshape(-1, 4)
    if not np.isfinite(state[:, :2]).all():
        raise MalformedMessage("a person's position holds NaN or infinity")
    people = People.of(ids, state[:, :2], np.where(np.isfinite(state[:, 2:]), state[:, 2:], np.nan))
    return seconds(message.header.stamp), message.header.frame_id.lstrip("/"), people


def encode_people(scene: Scene) -> Fields:
    people = scene.people
    return {
        "header": header_fields(scene.t, scene.frame),
        "people": [
            {"name": name, "position": {"x": x, "y": y}, "velocity": {"x": vx, "y": vy}, "reliability": 1.0}
            for name, (x, y), (vx, vy) in zip(
                people.ids, people.position.tolist(), people.velocity.tolist(), strict=True
            )
        ],
    }
