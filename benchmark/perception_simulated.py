"""Tracking in simulation with both sensors: hallway passes, and laps of a furnished building in which nobody is."""

import numpy as np

from social_metrics.sim.loading import load_scenario
from testbed.passes import hallway_pass, measure_pass, perceive

PASSES = 200
LAPS = ({"robot.speed": 1.4}, {"robot.speed": 2.8}, {"robot.speed": 1.0, "rig.lidar": "ouster", "rig.beams": 32})
LAP_DURATION = 100.0  # s
INSIDE_95 = 5.99  # squared standard deviations, in two dimensions


def report(mode, results):
    distance, pttc = (
        np.percentile(np.abs([getattr(each, error) for each in results]), 95)
        for error in ("distance_error", "pttc_error")
    )
    position, velocity = (np.vstack([each.squared_errors for each in results]) < INSIDE_95).mean(axis=0)
    print(
        f"{len(results)} passes, {mode}: one id in {np.mean([each.ids == 1 for each in results]):.1%}, "
        f"{sum(each.lost_abreast for each in results)} lost abreast; at the 95th percentile least distance off by "
        f"{100 * distance:.1f} cm, least PTTC by {pttc:.1%}; the 95 % ellipses hold {position:.1%} of positions and "
        f"{velocity:.1%} of velocities"
    )


def passes():
    causal, smoothed = [], []
    for seed in range(PASSES):
        truth, scenes, perception = perceive(hallway_pass(seed), seed)
        causal.append(measure_pass(truth, scenes))
        smoothed.append(measure_pass(truth, perception.smoothed()))
    report("causal", causal)
    report("smoothed", smoothed)


def empty_building():
    counts = []
    for seed, changes in enumerate(LAPS, start=PASSES):
        _, scenes, _ = perceive(load_scenario("empty_building").changed({"duration": LAP_DURATION, **changes}), seed)
        counts.append(len({name for scene in scenes for name in scene.people.ids}))
    minutes = len(LAPS) * LAP_DURATION / 60
    print(f"empty building: {counts} false people, {sum(counts) / minutes:.2f} a minute over {minutes:.0f} minutes")


if __name__ == "__main__":
    empty_building()
    passes()
