"""The 2D LiDAR's yaw, from laying its scans on the 3D LiDAR's clouds. Places are complex: x + iy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial import cKDTree

from social_metrics.commissioning.calibration.fitting import Undetermined
from social_metrics.core.arrays import Floats
from social_metrics.core.frames import Transform, wrap_angle
from social_metrics.safety.guard.scan import Scan

_NEAREST, _FARTHEST = 0.5, 9.0  # m
_BAND = (0.1, 1.5)  # m above the floor, in which the cloud shows the outline of things
_GUESSES = np.radians(np.arange(-180, 180, 1.0))
_ROUGHLY, _ON_OUTLINE = 0.25, 0.05  # m
_VOTERS, _NEIGHBOURS = 300, 8
_AS_GOOD = 0.97  # of the best score: a symmetric room fits several yaws, and the declared one decides
_MIN_POINTS, _MIN_SHARE = 100, 0.6
_PROBE, _MIN_LOSS = math.radians(5), 0.1  # turning the scan by this must lose this share of its points


class MirroredScan(Undetermined):
    """The scanner is upside down, or its beams are in reverse order."""


@dataclass(frozen=True)
class ScannerFit:
    yaw: float  # to add to the declared one
    shift: Floats  # m by which the scanner also seems to be off
    residual: float  # m, the median
    share: float  # of the scans' points that lie on the cloud


def fit_scanner(views: Sequence[tuple[Floats, Scan]], declared: Transform) -> ScannerFit:
    """`views` pairs a cloud's points, in the base frame, with a scan made while the robot stood as it did then."""
    origin = declared.translation[:2]
    # A third coordinate keeps each pair apart from the others in one tree.
    apart = 4 * _FARTHEST
    outlines = [cloud[(cloud[:, 2] > _BAND[0]) & (cloud[:, 2] < _BAND[1]), :2] - origin for cloud, _ in views]
    outline = np.concatenate([np.insert(xy, 2, apart * index, axis=1) for index, xy in enumerate(outlines)])
    scans = [_places(scan, declared) for _, scan in views]
    places, layer = np.concatenate(scans), apart * np.repeat(np.arange(len(scans)), list(map(len, scans)))
    if min(len(places), len(outline)) < _MIN_POINTS:
        raise Undetermined("the 2D LiDAR sees too little; record within 8 m of walls")
    tree = cKDTree(outline, balanced_tree=False)

    def distances(moved: np.ndarray, layers: Floats) -> Floats:
        points = np.stack(np.broadcast_arrays(moved.real, moved.imag, layers), axis=-1)
        return np.minimum(tree.query(points, distance_upper_bound=_ROUGHLY)[0], _ROUGHLY)

    voters = np.random.default_rng(0).integers(len(places), size=_VOTERS)
    turns = np.exp(1j * _GUESSES)[:, None]
    upright, mirrored = (
        (_ROUGHLY - distances(turns * each[voters], layer[voters])).mean(axis=1) for each in (places, places.conj())
    )
    # By all points: in a room that is nearly symmetric, too few of the voters tell the two apart.
    best_upright, best_mirrored = (
        (_ROUGHLY - distances(turns[scores.argmax()] * each, layer)).mean()
        for each, scores in ((places, upright), (places.conj(), mirrored))
    )
    if best_upright < _AS_GOOD**2 * best_mirrored:
        raise MirroredScan("the 2D LiDAR's scan is the mirror image of the cloud; change its roll by 3.1416")
    guess = min(_GUESSES[upright >= _AS_GOOD * upright.max()], key=abs)
    x, y, yaw = _refined(tree, places, layer, guess)
    left, fitted, right = (
        distances(complex(x, y) + np.exp(1j * (yaw + probe)) * places, layer) for probe in (-_PROBE, 0, _PROBE)
    )
    share = float(np.mean(fitted < _ON_OUTLINE))
    if share < _MIN_SHARE:
        raise Undetermined(f"only {share:.0%} of the 2D LiDAR's points lie on the cloud; check mountings.scanner")
    if share - max(np.mean(left < _ON_OUTLINE), np.mean(right < _ON_OUTLINE)) < _MIN_LOSS:
        raise Undetermined("the surroundings look the same when the 2D LiDAR is turned; record near straight walls")
    return ScannerFit(wrap_angle(float(yaw)), np.array([x, y]), float(np.median(fitted)), share)


def _places(scan: Scan, mounting: Transform) -> np.ndarray:
    """The returns, from the scanner along the base frame's axes."""
    usable = scan.has_return() & (scan.ranges > _NEAREST) & (scan.ranges < _FARTHEST)
    return scan.ranges[usable] * scan.directions(mounting)[usable]


def _refined(tree: cKDTree, places: np.ndarray, layer: Floats, yaw: float) -> Floats:
    """x, y and yaw that bring each point to the middle of its neighbours in the cloud."""

    def misfit(values: Floats) -> Floats:
        moved = complex(*values[:2]) + np.exp(1j * values[2]) * places
        points = np.column_stack([moved.real, moved.imag, layer])
        nearest = tree.data[tree.query(points, _NEIGHBOURS)[1]].mean(axis=1)
        return np.minimum(np.linalg.norm(points - nearest, axis=1), _ROUGHLY)

    # Differences over a centimetre step across the cloud's own noise.
    def slopes(values: Floats) -> Floats:
        steps = np.diag([0.01, 0.01, 0.002])
        return np.column_stack([(misfit(values + step) - misfit(values - step)) / (2 * step.sum()) for step in steps])

    return least_squares(misfit, [0, 0, yaw], slopes, loss="cauchy", f_scale=_ON_OUTLINE, xtol=1e-3, max_nfev=30).x
