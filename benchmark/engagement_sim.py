"""Engagement through the simulated sensors, the detector and the tracker: visits, and passes in the hallway."""

from collections import Counter

import numpy as np

from social_metrics.engagement.focus import State
from testbed.visits import hallway_pass, visit

PASSES = 100


def main():
    for label, runs, bearings in (("in the camera's view", 20, (-0.7, 0.7)), ("LiDAR only", 10, (1.5, 4.8))):
        visits = [visit(seed, bearings) for seed in range(runs)]
        delays = [each.delay for each in visits]
        steady = sum(each.states == [State.PASSIVE, State.BUILDUP, State.ENGAGED] for each in visits)
        print(f"{runs} visits, {label}: Buildup {np.median(delays):.2f} s after stopping, {max(delays):.2f} s at worst")
        print(f"  Passive, Buildup, Engaged and no other change: {steady} of {runs}")
    passes = [hallway_pass(seed) for seed in range(PASSES)]
    counts = Counter(state for states, _ in passes for state in states)
    print(
        f"{PASSES} hallway passes with an available robot; the walker was tracked in {sum(seen for _, seen in passes)}"
    )
    print(f"  with anyone Engaged: {counts[State.ENGAGED]}; with anyone in Buildup: {counts[State.BUILDUP]}")


if __name__ == "__main__":
    main()
