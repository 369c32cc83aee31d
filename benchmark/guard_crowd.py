"""Straight drives through the recorded pedestrians of ETH and UCY, who do not react, with and without prediction."""

import numpy as np

from social_metrics.pipeline.guard import GuardStage
from social_metrics.safety.guard.decision import CYCLE
from testbed import guard_people as trials
from testbed.recordings import FOLDER

FRAMES_PER_SECOND = {"eth": 15, "zara01": 25, "students03": 25}
TRANSITS = 20  # of each scene


def tracks_in(scene):
    frames, ids, x, _, y = np.loadtxt(FOLDER / "eth_ucy" / scene / "obsmat.txt").T[:5]
    rows = [np.flatnonzero(ids == each) for each in np.unique(ids)]
    return [(frames[each] / FRAMES_PER_SECOND[scene], x[each] + 1j * y[each]) for each in rows if len(each) > 4]


def transits(name, make_guard, scenes, speed):
    contacts, speeds = [], []
    for tracks in scenes:
        for seed in range(TRANSITS):
            run = trials.through_a_crowd(tracks, seed, speed, make_guard)
            contacts += trials.crowd_contacts(run)
            speeds += run.speeds
    fastest = max((at for at, is_from_behind in contacts if not is_from_behind), default=0.0)
    print(
        f"{name} at {speed} m/s: {len(contacts)} contacts in {TRANSITS * len(scenes)} transits of "
        f"{sum(speeds) * CYCLE:.0f} m in all, at up to {fastest:.2f} m/s but for {sum(each for _, each in contacts)} "
        f"from behind; mean speed {np.mean(speeds):.2f} m/s",
        flush=True,
    )


if __name__ == "__main__":
    if FOLDER.is_dir():
        scenes = [tracks_in(scene) for scene in FRAMES_PER_SECOND]
        for speed in (1.4, 2.8):
            transits("guard", GuardStage, scenes, speed)
            transits("fields alone", trials.FieldsAlone, scenes, speed)
    else:
        print("The recordings are absent; SOCIAL_METRICS_DATA names the folder that holds them.")
