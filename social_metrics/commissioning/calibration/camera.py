"""The camera's mounting and stamp offset. Places are complex: x + iy.

Its x, y, yaw and offset come from agreeing with the LiDAR; its height and tilt from the ankle that a walker stands on.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from social_metrics.commissioning.calibration.fitting import Undetermined, levelled, standard_errors
from social_metrics.core.arrays import Floats, Ints
from social_metrics.core.detections import Detections
from social_metrics.core.frames import Transform, wrap_angle
from social_metrics.core.sensors import Bodies
from social_metrics.core.trajectories import Trajectories
from social_metrics.perception.camera import named_keypoints

_PLANE = np.array([1, 1j])
_MOVING = 0.3  # m/s against the robot; someone who stands would only repeat one error
_DELAYS = np.linspace(-0.6, 0.6, 13)  # s, the first guesses
_GUESSES, _VOTERS = 1000, 1000
_SAME_PERSON = 0.5  # m
_MIN_PAIRS, _MIN_SHARE = 45, 0.5  # three seconds of images, and of those in which both sensors saw somebody
_OUTLIER = 2.0  # standard deviations beyond which a pair counts less
_RANGE_BIAS = 0.1  # m by which the sensors may differ on where, along the line of sight, a body's centre is
_ROUNDS = 3
WALK = "record one person walking to and fro, near and far, before the camera for two minutes"

ANKLE_HEIGHT = 0.07  # m: 4 % of an adult's height
_FARTHEST_ANKLE = 8.0  # m
_ANKLE_OUTLIER = 0.08  # m
_MIN_ANKLES = 45
_SURE = 4.0  # standard errors by which a tilt must differ from the declared one to replace it


@dataclass(frozen=True)
class Agreement:
    """What to add to the camera's present settings. `errors` are the standard errors of x, y, yaw and stamp offset."""

    shift: Floats  # x and y along the base frame's axes
    yaw: float
    stamp_offset: float
    errors: Floats
    disagreement: float  # m between the sensors as they are set now, the median
    residual: float  # the same after the correction
    pairs: int
    breadth: float  # m, the standard deviation of the walk in its narrowest direction
    camera_ids: Ints  # of the bodies that were paired


class _Pairs:
    """Each camera detection beside each LiDAR track that moved at its time, in the base frame."""

    def __init__(self, camera: Sequence[Detections], lidar: Trajectories) -> None:
        robot = lidar.robot
        if not any(map(len, camera)):
            raise Undetermined(f"the camera saw nobody; {WALK}")
        if robot is None or robot.yaw is None or not lidar.people:
            raise Undetermined(f"the LiDAR tracked nobody; check its clock against odometry's, and {WALK}")
        t = np.concatenate([np.full(len(each), each.t - robot.t[0]) for each in camera])
        if t.min() > robot.t[-1] - robot.t[0] or t.max() < 0:
            raise Undetermined(f"the camera's clock is {t.min():+.0f} s from the LiDAR's; make both stamp in ROS time")
        robot_place, robot_yaw = robot.position @ _PLANE, np.unwrap(robot.yaw)
        # The tracks lie end to end on one axis of time, so that one interpolation serves them all.
        lap = 2 * (robot.t[-1] - robot.t[0] + _DELAYS[-1])
        times, places, rows, laps = [], [], [], []
        for index, track in enumerate(lidar.people.values()):
            heading = np.exp(1j * np.interp(track.t, robot.t, robot_yaw))
            place = (track.position @ _PLANE - np.interp(track.t, robot.t, robot_place)) / heading
            own = track.t - robot.t[0]
            speed = np.abs(np.gradient(place, own)) if len(own) > 1 else np.zeros(1)
            inside = (t > own[0] + _DELAYS[-1]) & (t < own[-1] - _DELAYS[-1])
            rows.append(np.flatnonzero(inside & (np.interp(t, own, speed) > _MOVING)))
            laps.append(np.full(len(rows[-1]), index * lap))
            times.append(own + index * lap)
            places.append(place)
        self._times, self._places = np.concatenate(times), np.concatenate(places)
        self.detection = np.concatenate(rows)
        if len(self.detection) < _MIN_PAIRS:
            raise Undetermined(f"camera and LiDAR hardly ever both saw a moving person; {WALK}")
        self.t = t[self.detection]
        self._key = self.t + np.concatenate(laps)
        self.origin = camera[0].origin @ _PLANE
        self.sight = np.concatenate([each.position for each in camera])[self.detection] @ _PLANE - self.origin
        self.ids = np.concatenate([each.sensor_id for each in camera])[self.detection]
        covariance = np.concatenate([each.covariance for each in camera])[self.detection]
        self.across, self.along = np.sqrt(np.linalg.eigvalsh(covariance)).T

    def lidar(self, rows: Ints, delay: float | Floats) -> np.ndarray:
        """Where the LiDAR had the person that long before the camera's stamp, from the camera's declared place."""
        return np.interp(self._key[rows] - delay, self._times, self._places) - self.origin

    def misfit(self, rows: Ints, values: Floats) -> np.ndarray:
        """For x, y, yaw, delay and range bias: along + i across the line of sight."""
        x, y, yaw, delay, bias = values
        seen = (self.lidar(rows, delay) - complex(x, y)) * np.exp(-1j * yaw)
        return (self.sight[rows] - seen) * np.abs(seen) / seen - bias


def fit_agreement(camera: Sequence[Detections], lidar: Trajectories) -> Agreement:
    """Compare the camera's detections with tracks made from the LiDAR alone. Raises `Undetermined`."""
    pairs = _Pairs(camera, lidar)
    values = _first_guess(pairs)
    for _ in range(_ROUNDS):
        rows = _matched(pairs, values)
        fit = least_squares(_residuals, values, loss="soft_l1", f_scale=_OUTLIER, args=(pairs, rows))
        values = fit.x
    times = np.concatenate([pairs.t[rows], pairs.t[rows], pairs.t[rows][:1]])
    walk = pairs.lidar(rows, values[3])
    return Agreement(
        shift=values[:2],
        yaw=wrap_angle(float(values[2])),
        stamp_offset=float(values[3]),
        errors=standard_errors(times, fit.jac, fit.fun)[:4],
        disagreement=float(np.median(np.abs(pairs.misfit(rows, np.zeros(5))))),
        residual=float(np.median(np.abs(pairs.misfit(rows, values)))),
        pairs=len(rows),
        breadth=float(np.sqrt(abs(np.linalg.eigvalsh(np.cov(walk.real, walk.imag))[0]))),
        camera_ids=np.unique(pairs.ids[rows]),
    )


def _residuals(values: Floats, pairs: _Pairs, rows: Ints) -> Floats:
    misfit = pairs.misfit(rows, values)
    return np.concatenate([misfit.real / pairs.along[rows], misfit.imag / pairs.across[rows], values[4:] / _RANGE_BIAS])


def _first_guess(pairs: _Pairs) -> Floats:
    """The best of many fits to two pairs each. It needs no usable mounting, and bystanders do not mislead it."""
    random = np.random.default_rng(0)
    one, other = random.integers(len(pairs.t), size=(2, _GUESSES))
    delay = random.choice(_DELAYS, _GUESSES)
    first, second = pairs.lidar(one, delay), pairs.lidar(other, delay)
    turn = np.exp(1j * (np.angle(first - second) - np.angle(pairs.sight[one] - pairs.sight[other])))
    shift = (first + second - turn * (pairs.sight[one] + pairs.sight[other])) / 2
    # In a crowd two random pairs are seldom both right, so the present settings stand too.
    turn[0], shift[0], delay[0] = 1, 0, 0
    voters = random.integers(len(pairs.t), size=(_VOTERS, 1))
    distance = np.abs(shift + turn * pairs.sight[voters] - pairs.lidar(voters, delay))
    best = (np.minimum(distance, _SAME_PERSON) ** 2).sum(axis=0).argmin()
    return np.array([shift[best].real, shift[best].imag, np.angle(turn[best]), delay[best], 0])


def _matched(pairs: _Pairs, values: Floats) -> Ints:
    """For each detection, its pair with the nearest track, if that is near enough."""
    distance = np.abs(pairs.misfit(np.arange(len(pairs.t)), values))
    by_distance = np.argsort(distance)
    rows = by_distance[np.unique(pairs.detection[by_distance], return_index=True)[1]]
    rows = rows[distance[rows] < _SAME_PERSON]
    if len(rows) < _MIN_PAIRS or len(np.unique(pairs.t[rows])) < _MIN_SHARE * len(np.unique(pairs.t)):
        raise Undetermined(
            "no mounting and no stamp offset within 0.6 s make the camera's people the LiDAR's; "
            f"check both clocks and that neither sensor is upside down, and {WALK}"
        )
    return rows


@dataclass(frozen=True)
class CameraLevel:
    mounting: Transform
    height_error: float  # m, the standard error
    residual: float  # m, the median


def fit_camera_level(images: Sequence[Bodies], walker_ids: Ints, declared: Transform) -> CameraLevel | None:
    """The mounting that puts those bodies' ankles at their usual height. None if too few ankles were seen."""
    t, ankles = _standing_ankles(images, walker_ids, declared)
    if len(t) < _MIN_ANKLES:
        return None
    # The rise of the ankles with the camera's height, and with the tangents of its roll and pitch.
    slopes = np.column_stack([np.ones(len(t)), ankles[:, 1], -ankles[:, 0]])
    wanted = ANKLE_HEIGHT - ankles[:, 2]
    values, errors, residuals = _robust_fit(t, slopes, wanted)
    if (np.abs(values[1:]) < _SURE * errors[1:]).all():
        values, errors, residuals = _robust_fit(t, slopes[:, :1], wanted)
    roll, pitch = values[1:] if len(values) > 1 else (0, 0)
    up = np.array([-pitch, roll, 1])
    mounting = levelled(declared, up, ANKLE_HEIGHT + (values[0] - ANKLE_HEIGHT) / np.linalg.norm(up))
    return CameraLevel(mounting, float(errors[0]), float(np.median(np.abs(residuals))))


def _standing_ankles(images: Sequence[Bodies], walker_ids: Ints, declared: Transform) -> tuple[Floats, Floats]:
    """The stamps and the lower ankles, from the camera along the base frame's axes."""
    turned = Transform(declared.rotation, np.zeros(3))
    stamps, ankles = [], []
    for bodies in images:
        keypoints = named_keypoints(bodies, turned)
        left, right = keypoints["left_ankle"], keypoints["right_ankle"]
        usable = np.isin(bodies.ids, walker_ids) & (np.linalg.norm(left + right, axis=1) / 2 < _FARTHEST_ANKLE)
        ankles.append(np.where(left[:, 2:] < right[:, 2:], left, right)[usable])
        stamps += [bodies.stamp] * len(ankles[-1])
    return np.array(stamps), np.concatenate(ankles)


def _robust_fit(t: Floats, slopes: Floats, wanted: Floats) -> tuple[Floats, Floats, Floats]:
    start = np.linalg.lstsq(slopes, wanted, rcond=None)[0]
    fit = least_squares(lambda values: slopes @ values - wanted, start, loss="soft_l1", f_scale=_ANKLE_OUTLIER)
    return fit.x, standard_errors(t, fit.jac, fit.fun), fit.fun
