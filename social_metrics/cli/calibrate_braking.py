"""social-metrics calibrate braking stops_1 -o braking.yaml

Fit the base's delay and deceleration, and write them as settings for the guard.

Record the scan, /tf_static and the base's command topic. With the guard running, drive straight at a flat wall at
the speed cap for two seconds or more, command zero at once, and wait two seconds. Do that three times. Start the
guard with the file that this command writes: its cap is now 0.5 m/s higher. Repeat up to the speed that you need,
and sideways too if the robot will strafe. Other settings in the output file are kept.
"""

import argparse
from pathlib import Path

from social_metrics.cli.options import settings_to_keep, warn
from social_metrics.commissioning.calibration.braking import RESERVE, BrakingRun, braking_settings, measure_stops
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.settings import Settings, write_settings
from social_metrics.io.bags import Bag
from social_metrics.safety.guard.braking import speed_caps
from social_metrics.wire.guard import TWIST, TWIST_STAMPED
from social_metrics.wire.recorded import live_name
from social_metrics.wire.scan import SCAN

_ENOUGH_STOPS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("braking.yaml"), metavar="FILE", help="default: %(default)s"
    )
    parser.add_argument("--scan-topic", metavar="TOPIC", help="the LaserScan topic, where the bag has several")
    parser.add_argument("--cmd-topic", metavar="TOPIC", help="the Twist or TwistStamped topic that the base obeys")


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    output, kept = arguments.output, settings_to_keep(arguments)
    runs = _measure(arguments, settings)
    values = braking_settings(runs, Settings().changed(kept).guard)
    comment = f"Braking fitted to {len(runs)} stop(s), at {RESERVE:.0%} of the weakest deceleration."
    write_settings(output, kept | values, f"{comment}\nMeasure again when the floor, the wheels or the load change.")

    print("time (s)  axis  speed (m/s)  delay (s)  deceleration (m/s^2)  distance (m)")
    for each in runs:
        figures = f"{each.speed:11.2f}  {each.delay:9.2f}  {each.deceleration:20.2f}  {each.distance:12.2f}"
        print(f"{each.t:8.1f}  {'y' if each.is_sideways else 'x':>4}  {figures}")
    print(*(f"{name}: {value:g}" for name, value in values.items()), sep="\n")
    ahead, sideways = speed_caps(settings.changed(kept | values))
    print(f"Wrote {output}. With it the guard allows {ahead:g} m/s, and {sideways:g} m/s sideways.")
    return 0


def _measure(arguments: argparse.Namespace, settings: Settings) -> list[BrakingRun]:
    with Bag(arguments.bag) as bag:
        twists = (TWIST, TWIST_STAMPED)
        obeyed = [name for name in bag.named(twists) if live_name(name) == "/cmd_vel" or name.endswith("/cmd_vel_out")]
        commands = bag.require(twists, "--cmd-topic", arguments.cmd_topic or next(iter(obeyed), None))
        runs, skipped = measure_stops(bag, settings, bag.require(SCAN, "--scan-topic", arguments.scan_topic), commands)
    if not runs:
        cause = skipped[0] if skipped else f"{commands} never drops from a steady straight run to zero; see --help"
        raise SocialMetricsError(f"{bag.path}: holds no stop that can be fitted; {cause}")
    few = [f"only {len(runs)} stop(s); record at least {_ENOUGH_STOPS}"] if len(runs) < _ENOUGH_STOPS else []
    warn(bag.path, [*bag.problems, *skipped, *few])
    return runs
