"""Where the mounted sensors cannot see a person."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch, Rectangle

from social_metrics.commissioning.checks.survey import Survey
from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.figures import COLOURS, panels, save_figure
from social_metrics.core.frames import Transform
from social_metrics.core.health import Finding, Level
from social_metrics.core.settings import Settings

_BEARINGS = 72  # sectors of 5 degrees
_CAMERA_HALF_ANGLES = (55.0, 40.0)  # degrees, across and up: the ZED X's wide lens
_NOMINAL_ELEVATION = math.radians(15)  # of a VLP-16, for when no cloud was heard
_HEIGHTS = np.linspace(0.3, 1.7, 15)  # m: the part of a standing adult that is searched
_LEAST_SEEN = 4  # of those heights
_FACE = 1.6  # m
_EXTENT = 4.0  # m drawn each way
_CLOSE_PASS = 0.9  # m between centres, as in a 3.2 m hallway
_UNSEEN = "#d9d9d9"


@dataclass(frozen=True, eq=False)
class SensorView:
    """A sensor's pose, and the directions that it covers in its own frame."""

    mounting: Transform
    bearings: Bools  # by sector, from -180 degrees
    elevations: tuple[float, float]  # rad
    nearest: float = 0.0  # m

    def sees(self, points: Floats) -> Bools:
        x, y, z = np.moveaxis(self.mounting.inverse().apply(points), -1, 0)
        reach = np.hypot(x, y)
        elevation = np.arctan2(z, reach)
        is_within = (self.elevations[0] <= elevation) & (elevation <= self.elevations[1]) & (reach >= self.nearest)
        return self.bearings[_sector(np.arctan2(y, x))] & is_within

    def sees_body(self, x: Floats, y: Floats) -> Bools:
        return np.sum([self.sees(_at_height(x, y, z)) for z in _HEIGHTS], axis=0) >= _LEAST_SEEN


def views_of(survey: Survey) -> dict[str, SensorView]:
    """The view of each sensor whose mounting is known; measured where its data were heard."""
    views = {}
    if mounting := survey.mounting("points"):
        views["lidar"] = _lidar_view(mounting, survey)
    if mounting := survey.mounting("objects" if "skeletons" not in survey.streams else "skeletons"):
        across, up = np.radians(_CAMERA_HALF_ANGLES)
        centres = (np.arange(_BEARINGS) + 0.5) * math.tau / _BEARINGS - math.pi
        views["camera"] = SensorView(mounting, np.abs(centres) < across, (-up, up))
    if mounting := survey.mounting("scan"):
        covered = np.full(_BEARINGS, not survey.scans)
        for scan in survey.scans:
            is_on_robot = scan.has_return() & (scan.ranges < survey.settings.robot.width / 2)
            covered[_sector(scan.angle_min + scan.angle_increment * np.flatnonzero(~is_on_robot))] = True
        nearest = max((scan.range_min for scan in survey.scans), default=0.0)
        views["scanner"] = SensorView(mounting, covered, (-math.pi, math.pi), nearest)
    return views


def blind_zone_finding(views: dict[str, SensorView]) -> Finding:
    if "lidar" not in views:
        return Finding("blind zones", Level.UNCHECKED, "not checked: the 3D LiDAR's mounting is unknown")
    sideways = np.arange(0.3, _EXTENT, 0.05)
    seen = [views["lidar"].sees_body(np.zeros_like(sideways), side * sideways) for side in (1, -1)]
    blind_to = sideways[~(seen[0] & seen[1])].max(initial=0.0) + 0.05
    if blind_to > _CLOSE_PASS:
        text = f"the 3D LiDAR misses someone abreast within {blind_to:.1f} m; mount it level, about 0.8 m high"
        return Finding("blind zones", Level.WARN, text)
    return Finding("blind zones", Level.OK, f"the 3D LiDAR sees someone abreast from {max(blind_to, 0.3):.2f} m on")


def draw_blind_zones(views: dict[str, SensorView], settings: Settings, path: Path) -> None:
    figure, (people, guard, side) = panels(3, 3, (4.6, 5.2))
    x, y = np.meshgrid(*[np.linspace(-_EXTENT, _EXTENT, 241)] * 2)
    nothing = np.zeros(x.shape, bool)
    lidar, camera = (views[name].sees_body(x, y) if name in views else nothing for name in ("lidar", "camera"))
    face = views["camera"].sees(_at_height(x, y, _FACE)) if "camera" in views else nothing
    layers = {"3D LiDAR": lidar, "camera alone": camera & ~lidar, "both": camera & lidar, "the face too": face}
    _paint(people, "Who sees a standing adult", layers, (-_EXTENT, _EXTENT))
    scanned = views["scanner"].sees(_at_height(x, y, 0.0)) if "scanner" in views else nothing
    _paint(guard, "What the guard scans", {"2D LiDAR": scanned}, (-_EXTENT, _EXTENT))
    length, width = settings.robot.length, settings.robot.width
    for axes in (people, guard):
        axes.add_patch(Rectangle((-length / 2, -width / 2), length, width, fill=False, color="black"))
        axes.set_ylabel("left (m)")
    x, z = np.meshgrid(np.linspace(-_EXTENT, _EXTENT, 321), np.linspace(0, 2, 161))
    points = np.stack([x, np.zeros_like(x), z], axis=-1)
    lidar, camera = (views[name].sees(points) if name in views else x > _EXTENT for name in ("lidar", "camera"))
    _paint(side, "From the side", {"3D LiDAR": lidar, "camera alone": camera & ~lidar, "both": camera & lidar}, (0, 2))
    if "scanner" in views:
        height = views["scanner"].mounting.translation[2]
        side.axhline(height, color="black", linestyle="--", linewidth=1)
        side.annotate("scan plane", (-_EXTENT, height), (4, 3), textcoords="offset points", fontsize="small")
    side.set_ylabel("height (m)")
    save_figure(figure, path)


def _lidar_view(mounting: Transform, survey: Survey) -> SensorView:
    everywhere = np.ones(_BEARINGS, bool)
    points = np.hstack([np.empty((3, 0)), *([cloud.x, cloud.y, cloud.z] for cloud in survey.clouds)])
    x, y, z = points[:, np.isfinite(points).all(axis=0) & points.any(axis=0)]
    if not len(x):
        return SensorView(mounting, everywhere, (-_NOMINAL_ELEVATION, _NOMINAL_ELEVATION))
    reach = np.hypot(x, y)
    covered = np.bincount(_sector(np.arctan2(y, x)[reach > survey.settings.robot.width / 2]), minlength=_BEARINGS) > 0
    lowest, highest = np.percentile(np.arctan2(z, reach), [0.1, 99.9])
    return SensorView(mounting, covered, (lowest, highest))


def _paint(axes: Axes, heading: str, layers: dict[str, Bools], upward: tuple[float, float]) -> None:
    """Later layers cover earlier ones."""
    shown = np.max([number * mask for number, mask in enumerate(layers.values(), start=1)], axis=0)
    colours = [_UNSEEN, COLOURS[5], COLOURS[1], COLOURS[2], COLOURS[0]][: len(layers) + 1]
    extent = (-_EXTENT, _EXTENT, *upward)
    axes.imshow(
        shown,
        ListedColormap(colours),
        vmin=0,
        vmax=len(layers),
        origin="lower",
        extent=extent,
        aspect="auto",
        interpolation="nearest",
    )
    handles = [Patch(color=colour, label=label) for colour, label in zip(colours, ["blind", *layers], strict=True)]
    axes.legend(
        handles=handles, loc="upper center", bbox_to_anchor=(0.5, -0.13), ncol=3, frameon=False, fontsize="small"
    )
    axes.set(title=heading, xlabel="forward (m)")


def _at_height(x: Floats, y: Floats, z: float) -> Floats:
    return np.stack([x, y, np.full_like(x, z)], axis=-1)


def _sector(bearing: Floats) -> Floats:
    return np.floor((bearing + math.pi) / math.tau * _BEARINGS).astype(int) % _BEARINGS
