"""The guard with default settings on public recordings of real scanners."""

import shutil
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from social_metrics.commissioning.guard_replay import GuardReplay, GuardTopics
from social_metrics.core.settings import Settings
from social_metrics.io.bags import Bag
from social_metrics.io.events import stops_in
from testbed.guard_bags import intel_lab_bag
from testbed.guard_rig import CENTRED
from testbed.recordings import FOLDER


def replay(path, scan_topic="/scan", stationary=False):
    """A recording without odometry has no transforms either, so `stationary` also supplies a mounting."""
    with Bag(path) as bag:
        settings = Settings().changed(CENTRED if stationary else {})
        guard = GuardReplay(bag, GuardTopics.find(bag, scan_topic), settings, stationary)
        rows = [(t, decision.state, decision.reason) for t, decision in guard]
    stops = list(stops_in(rows))
    blind = sum(reason == "scan_blind" for _, _, reason in rows)
    stopped = sum(state == "stop" for _, state, _ in rows) / len(rows)
    label = f"{path.stem} {scan_topic}{' --stationary' * stationary}"
    print(f"{label}: {guard.distance:.1f} m, stopped {stopped:.1%} of the time, blind in {blind} cycles")
    for kind, is_fault in (("obstacle", False), ("fault", True)):
        reasons = Counter(stop.reason for stop in stops if stop.is_fault == is_fault)
        rate = f", {1000 * reasons.total() / guard.distance:.0f} per km" if guard.distance else ""
        print(f"    {reasons.total()} {kind} stops{rate} {dict(reasons)}", flush=True)


def main(scratch):
    legs = FOLDER / "leg_tracker"
    for archive in legs.glob("*.zip"):
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(scratch)
    replay(scratch / "general_tracking_moving_1.bag")
    for name in ("macfirst_floor_take_2", "person_follower_demo"):
        replay(shutil.copytree(FOLDER / "rosbag2_robot" / name, scratch / name))
    for name, is_retimed in (("intel_lab", False), ("intel_lab_retimed", True)):
        replay(intel_lab_bag(FOLDER / "intel_lab" / "intel.clf.bz2", scratch / name, is_retimed))
    without_odometry = [(legs / "negative_2.bag", f"/{side}_scan") for side in ("left", "right", "rear")]
    without_odometry.append((legs / "demo_stationary_simple_environment.bag", "/scan"))
    without_odometry.append((scratch / "person_following_outdoor_1.bag", "/scan_base2"))
    for path, topic in without_odometry:
        replay(path, topic)
        replay(path, topic, stationary=True)


if __name__ == "__main__":
    if FOLDER.is_dir():
        with tempfile.TemporaryDirectory() as folder:
            main(Path(folder))
    else:
        print("The recordings are absent; SOCIAL_METRICS_DATA names the folder that holds them.")
