"""Each world that ships states facts about itself. docs/legibility.md says what each name means."""

import functools
import math

import numpy as np
import pytest

from social_metrics.core.files import read_yaml
from social_metrics.core.settings import Settings
from social_metrics.legibility.frontier import legibility_frontier
from social_metrics.legibility.measure import measure_legibility
from social_metrics.legibility.proposals import ranking
from social_metrics.legibility.world import load_world, shipped_worlds
from testbed.worlds import arcs_by_observer

STRAIGHT = Settings().changed({"legibility.observer": "straight"})


@pytest.mark.parametrize("name", shipped_worlds())
@pytest.mark.slow
def test_the_facts_hold(name):
    world, facts = load_world(name), read_yaml(shipped_worlds()[name])["facts"]
    shortest, in_straight_lines = measure_legibility(world), measure_legibility(world, None, STRAIGHT)
    best = functools.cache(lambda: {p.respects_keep_out: p.best for p in legibility_frontier(world, [1.05])})
    measures = {
        "shortest_length": lambda: shortest.length,
        "turns": lambda: len(shortest.path) - 2,
        "min_clearance": lambda: shortest.min_clearance,
        "keep_out_entries": lambda: shortest.keep_out_entries,
        "becomes_confident": lambda: not math.isnan(shortest.time_to_confidence),
        "observers_agree": lambda: np.allclose(shortest.belief, in_straight_lines.belief),
        "misleads_straight_observer": lambda: bool(in_straight_lines.belief[:, 0].min() < 0.25),
        "detour_pays": lambda: best()[False].legibility > shortest.legibility + 0.02,
        "detour_loses_clearance": lambda: best()[False].min_clearance < shortest.min_clearance - 0.5,
        "keep_out_costs_legibility": lambda: best()[False].legibility > best()[True].legibility + 0.01,
        "ranking_survives": lambda: ranking(arcs_by_observer(world))["survives"],
    }
    assert len(facts) >= 4
    assert {fact: measures[fact]() for fact in facts} == pytest.approx(facts, abs=1e-6)


def test_eight_ship():
    assert len(shipped_worlds()) == 8
