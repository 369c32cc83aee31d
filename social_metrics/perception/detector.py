"""From one cloud to the people in it."""

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.core.cloud import Cloud
from social_metrics.core.detections import Detections
from social_metrics.core.frames import Transform
from social_metrics.core.settings import Settings
from social_metrics.perception.floor import Floor, sampling_stride
from social_metrics.perception.personhood import person_score
from social_metrics.perception.segmentation import Segmenter
from social_metrics.perception.shapes import HIGHEST, LOWEST, Outlines, Shapes
from social_metrics.perception.view import build_view

Twist = tuple[float, float, float]

_NO_RETURN = 0.05  # m from the sensor: drivers send zeros for a beam that met nothing
_FARTHEST_RETURN = 1000.0  # m
_BACKGROUND_SAMPLES = 4000
_FEWEST_POINTS = 4
_SMALLEST_TOP = 0.75  # m
_HIGHEST_BOTTOM = 1.4  # m: what begins higher is a lamp, a sign or a branch
_SMALLEST, _LARGEST = 0.13, 1.2  # m across
_MOST_CROWDING = 5.0
_UPPER_BODY = 0.9  # m above the floor
_VIEW_EDGE = 0.08  # m: a top this near to the highest beam may go on above it
_TRUNK_AREA = 0.09  # m^2 in plan, with the arms, of an adult
_ADULT_HEIGHT = 1.7  # m
_DEPTH_TO_CENTRE = (0.06, 0.18)  # m, least and most
_SIGMA_ACROSS, _SIGMA_ALONG = 0.035, 0.045  # m, for a well-seen trunk
_SIGMA_OF_POINT = 0.15  # m


class Detector:
    """Finds people without a map and without memory: each cloud stands alone."""

    def __init__(self, settings: Settings) -> None:
        self._reach = settings.lidar.max_range
        self._body = tuple(
            size / 2 + settings.lidar.body_margin for size in (settings.robot.length, settings.robot.width)
        )
        self._segmenter = Segmenter(self._reach)

    def detect(self, cloud: Cloud, mounting: Transform, twist: Twist = (0.0, 0.0, 0.0)) -> Detections:
        """`twist` is the base's vx, vy and yaw rate during the sweep."""
        origin = mounting.translation
        points, time = _in_base_frame(cloud, mounting)
        background = points[:, :: sampling_stride(points.shape[1], _BACKGROUND_SAMPLES)] - _column(origin)
        is_body = (np.abs(points[0]) < self._body[0]) & (np.abs(points[1]) < self._body[1])
        body = points[:, np.flatnonzero(is_body)]
        if time is not None and any(twist):
            _deskew(points, time, twist)
        rows = np.flatnonzero((points[0] ** 2 + points[1] ** 2 < self._reach**2) & ~is_body)
        if not len(rows):
            return Detections.of(cloud.t, "lidar", origin=origin[:2])
        points = points.take(rows, axis=1)
        floor = Floor(*points, self._reach)
        height = points[2] - floor.under(points[0], points[1])
        upright = np.flatnonzero((height > LOWEST) & (height < HIGHEST))
        points, height = points.take(upright, axis=1), height.take(upright)
        time = np.zeros(len(upright)) if time is None else time.take(rows.take(upright))
        sensor_height = float(origin[2] - floor.under(origin[:1], origin[1:2])[0])
        view = build_view(sensor_height, np.hstack([points, body]) - _column(origin), background)
        ceiling = _Ceiling(mounting, floor, background)
        columns = self._people(points[0], points[1], height, time, twist, ceiling)
        return Detections.of(cloud.t, "lidar", view=view, origin=origin[:2], **columns)

    def _people(
        self, x: Floats, y: Floats, height: Floats, time: Floats, twist: Twist, ceiling: "_Ceiling"
    ) -> dict[str, Floats]:
        is_upper = height > _UPPER_BODY
        rows, thing, count = self._segmenter.split(x, y, ceiling.origin)
        # Each point as seen from where the sensor was at its moment in the sweep.
        x, y = x - ceiling.origin[0] - twist[0] * time, y - ceiling.origin[1] - twist[1] * time
        outline = Outlines.of(thing, count, x.take(rows), y.take(rows), height.take(rows))
        is_cut = outline.top > ceiling.over(outline.middle) - _VIEW_EDGE
        kept = (outline.points >= _FEWEST_POINTS) & (is_cut | (outline.top > _SMALLEST_TOP))
        kept &= outline.bottom < _HIGHEST_BOTTOM
        rows, thing = _members(kept, rows, thing)
        outline, is_cut, count = outline.select(kept), is_cut[kept], int(kept.sum())
        shape = Shapes.of(outline, is_cut, thing, x.take(rows), y.take(rows), height.take(rows))
        time_offset = np.bincount(thing, time.take(rows), count) / outline.points
        viewpoint = ceiling.origin[:2] + time_offset[:, None] * twist[:2]
        around = self._segmenter.count_around(shape.surface + viewpoint, is_upper)
        crowding = np.maximum(around - np.bincount(thing, is_upper.take(rows), count), 0) / outline.points
        position, covariance = _centres(outline, shape, is_cut)
        columns = {
            "position": position + viewpoint,
            "covariance": covariance,
            "score": person_score(outline, shape, is_cut, crowding),
            "height": np.where(is_cut, np.nan, outline.top),
            "time_offset": time_offset,
        }
        kept = (shape.width > _SMALLEST) & (shape.length < _LARGEST) & (crowding < _MOST_CROWDING)
        return {name: column[kept] for name, column in columns.items()}


class _Ceiling:
    """The upper edge of the sensor's view: a cone about its axis."""

    def __init__(self, mounting: Transform, floor: Floor, rays: Floats) -> None:
        self.origin = mounting.translation.astype(np.float32)
        self._floor = floor
        self._axis = mounting.rotation[:, 2] * np.copysign(1.0, mounting.rotation[2, 2])
        sines = self._axis @ rays / np.sqrt((rays * rays).sum(axis=0))
        self._elevation = np.arcsin(np.clip(sines.max(), -1, 1))

    def over(self, places: Floats) -> Floats:
        """Its height above the floor at places measured from the sensor."""
        distance = np.maximum(np.hypot(*places.T), _NO_RETURN)
        tilt = np.arctan2(-places @ self._axis[:2] / distance, self._axis[2])
        rise = distance * np.tan(np.minimum(self._elevation + tilt, 1.5))
        return self.origin[2] + rise - self._floor.under(*(places + self.origin[:2]).T)


def _column(vector: Floats) -> Floats:
    return vector.astype(np.float32)[:, None]


def _in_base_frame(cloud: Cloud, mounting: Transform) -> tuple[Floats, Floats | None]:
    """The returns as a (3, n) array, and their times."""
    with np.errstate(over="ignore", invalid="ignore"):
        points = np.array([cloud.x, cloud.y, cloud.z], np.float32)
        squared = np.einsum("ij,ij->j", points, points)
    is_return = (squared > _NO_RETURN**2) & (squared < _FARTHEST_RETURN**2)
    time = cloud.time
    if not is_return.all():
        rows = np.flatnonzero(is_return)
        points, time = points.take(rows, axis=1), None if time is None else time[rows]
    if time is not None:
        time = np.where(np.abs(time) < 1, time, 0).astype(np.float32, copy=False)
    points = mounting.rotation.astype(np.float32) @ points
    points += _column(mounting.translation)
    return points, time


def _deskew(points: Floats, time: Floats, twist: Twist) -> None:
    """Move each point, in place, to the base frame as it stood at the stamp. Exact to second order in the turn."""
    vx, vy, yaw_rate = map(np.float32, twist)
    half_turn = time * (yaw_rate / 2)
    dx, dy = time * (vx - yaw_rate * points[1]), time * (vy + yaw_rate * points[0])
    points[0] += dx - half_turn * dy
    points[1] += dy + half_turn * dx


def _members(kept: Bools, rows: Ints, thing: Ints) -> tuple[Ints, Ints]:
    """The points of the things that are kept, and their things numbered anew."""
    members = np.flatnonzero(kept.take(thing))
    return rows.take(members), (np.cumsum(kept) - 1).take(thing.take(members))


def _centres(outline: Outlines, shape: Shapes, is_cut: Bools) -> tuple[Floats, Floats]:
    """The centres of the bodies, from the sensor, and their covariances.

    The near side of a body lies half a mean chord before its centre, and the mean chord is its area over its width.
    """
    stature = np.where(is_cut, 1.0, np.minimum((outline.top + outline.beam_gap) / _ADULT_HEIGHT, 1.0))
    depth = np.clip(_TRUNK_AREA * stature**2 / (2 * shape.width), *_DEPTH_TO_CENTRE)
    ahead = shape.surface / np.maximum(np.hypot(*shape.surface.T), _NO_RETURN)[:, None]
    doubt = (
        _SIGMA_OF_POINT**2 / outline.points
        + (np.maximum(shape.length - 0.6, 0) / 2) ** 2
        + np.maximum(0.3 - shape.width, 0) ** 2 / 2
    )
    covariance = (_SIGMA_ACROSS**2 + doubt)[:, None, None] * np.eye(2)
    covariance += (_SIGMA_ALONG**2 - _SIGMA_ACROSS**2) * ahead[:, :, None] * ahead[:, None]
    return shape.surface + ahead * depth[:, None], covariance
