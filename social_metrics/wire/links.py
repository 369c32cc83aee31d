"""Outgoing transforms. Apart from `odometry`, because the guard must run without transforms3d."""

from collections.abc import Iterable

from transforms3d.quaternions import mat2quat

from social_metrics.core.frames import Link
from social_metrics.wire.common import Fields, header_fields


def encode_links(t: float, links: Iterable[Link]) -> Fields:
    return {
        "transforms": [
            {
                "header": header_fields(t, link.parent),
                "child_frame_id": link.child,
                "transform": {
                    "translation": dict(zip("xyz", link.transform.translation, strict=True)),
                    "rotation": dict(zip("wxyz", mat2quat(link.transform.rotation), strict=True)),
                },
            }
            for link in links
        ]
    }
