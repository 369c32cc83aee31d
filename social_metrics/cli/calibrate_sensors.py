"""social-metrics calibrate sensors walk_bag -o sensors.yaml --config robot.yaml

Fit the camera's mounting and stamp offset, the 2D LiDAR's yaw and the 3D LiDAR's height and tilt.

Park the robot in a room with 5 m of open floor. Record the cloud, the skeletons, the scan, odometry and /tf_static
for two minutes, while one person walks to and fro across the camera's whole view, from 1.5 m to 6 m away.
Give the output to --config after the robot's own file. Other settings in the output file are kept.
"""

import argparse
import math
from pathlib import Path

from social_metrics.cli.options import add_sensor_options, settings_to_keep, warn
from social_metrics.commissioning.calibration.fitting import Undetermined
from social_metrics.commissioning.calibration.sensors import Calibration, calibrate
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.settings import Settings, write_settings
from social_metrics.io.bags import Bag
from social_metrics.io.bags.folder import absolute
from social_metrics.io.sensor_topics import find_sensor_topics

_SHOWN_AS = {"m": ("cm", 100.0), "rad": ("deg", math.degrees(1)), "s": ("ms", 1000.0)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("sensors.yaml"), metavar="FILE", help="default: %(default)s"
    )
    parser.add_argument(
        "--without",
        type=str.lower,
        action="append",
        default=[],
        choices=("camera", "scanner", "floor"),
        help="leave that part as declared; may be repeated",
    )
    add_sensor_options(parser)
    parser.add_argument("--scan-topic", metavar="TOPIC", help="the 2D LiDAR's scans, if a bag has several")


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    output, kept = arguments.output, settings_to_keep(arguments)
    with Bag(arguments.bag) as bag:
        try:
            result = calibrate(bag, settings, _topics(bag, arguments), level="floor" not in arguments.without)
        except SocialMetricsError as error:
            raise SocialMetricsError(f"{bag.path}: {error}") from None
    warn(bag.path, [*bag.problems, *result.warnings])
    if not result.values:
        raise SocialMetricsError(f"{bag.path}: nothing is left to fit; use --without less")
    write_settings(
        output, kept | result.values, "\n".join(["Fitted by calibrate sensors. Residuals:", *result.residuals])
    )
    _show(result)
    print(f"Wrote {output}.")
    return 0


def _topics(bag: Bag, arguments: argparse.Namespace) -> dict[str, str | None]:
    chosen = [getattr(arguments, f"{name}_topic") for name in ("points", "camera", "odom", "scan")]
    found = find_sensor_topics(
        bag.topics, list(filter(None, chosen)), "--points-topic, --camera-topic, --odom-topic or --scan-topic"
    )
    cameras = [found[name] for name in ("skeletons", "objects") if name in found]
    cameras.sort(key=lambda topic: topic != absolute(arguments.camera_topic or ""))
    if "points" not in found:
        raise Undetermined("holds no PointCloud2, which the other sensors are fitted to; record the 3D LiDAR too")
    if not cameras and "camera" not in arguments.without:
        raise Undetermined("holds no ZED skeletons or objects; record them too, or pass --without camera")
    if "scan" not in found and "scanner" not in arguments.without:
        warn(bag.path, ["holds no LaserScan, so the 2D LiDAR stays as declared"])
    return {
        "points": found["points"],
        "camera": None if "camera" in arguments.without else cameras[0],
        "scan": None if "scanner" in arguments.without else found.get("scan"),
        "odom": None if arguments.stationary else found.get("odom"),
    }


def _show(result: Calibration) -> None:
    print(f"{'':<26}{'declared':>9}{'fitted':>9}{'std. error':>12}")
    for each in result.estimates:
        unit, scale = _SHOWN_AS[each.unit]
        error = "" if math.isnan(each.error) else f"{each.error * scale:12.2f}"
        print(f"{f'{each.name} ({unit})':<26}{each.declared * scale:9.2f}{each.fitted * scale:9.2f}{error}")
    print("Residuals:", *result.residuals, sep="\n  ")
