import numpy as np
import pandas as pd
import pytest

from social_metrics.sim.bis.arena import FRAMES, Frame, draw_scripts, play
from social_metrics.sim.bis.bodies import MAX_SPEED, MAX_WHEEL_SPEED, NOISE, STEP, Observer
from social_metrics.sim.bis.plot import frontier
from social_metrics.sim.bis.sweep import scores, summary

SCRIPTS = draw_scripts()


def test_the_authors_best_tuning_earns_about_their_score():
    [row] = scores(play("ball", "passive", "sublevel_safe_set", [(1, 1.5, 2)], SCRIPTS)).itertuples()
    assert row.efficiency == pytest.approx(7.23, abs=0.6)
    assert row.collisions < 0.05


@pytest.mark.parametrize(
    ("model", "partner", "top_speed"),
    [
        ("ball", "interactive", MAX_SPEED * 3**0.5),
        ("unicycle", "robot", MAX_SPEED),
        ("mecanum", "passive", MAX_WHEEL_SPEED),
    ],
)
def test_a_controller_trades_goals_for_safety_within_the_limits(model, partner, top_speed):
    frames = list(play(model, partner, "sublevel_safe_set", [(2, 1, 5)], SCRIPTS))
    assert len(frames) == FRAMES == 600
    speed = max(np.linalg.norm(robot.velocity, axis=0).max() for robot, _ in frames)
    assert 0.9 * top_speed < speed < top_speed + 1e-4
    careful, reckless = scores(frames).iloc[0], scores(play(model, partner, None, [(0, 0, 0)], SCRIPTS)).iloc[0]
    assert careful.collisions < 0.1 < 0.3 < reckless.collisions
    assert 1 < careful.efficiency < reckless.efficiency
    assert reckless.safety < 5 * careful.safety < 0


def test_a_scenario_depends_on_its_seed_and_number_alone():
    few, other = draw_scripts(3), draw_scripts(3, seed=1)
    assert np.array_equal(few[1].goals, SCRIPTS[1].goals[..., :3])
    assert np.array_equal(few[0].noise, SCRIPTS[0].noise[..., :3])
    assert not np.array_equal(few[0].goals, other[0].goals)


def test_scores_of_a_scripted_approach():
    def at(x):
        return Frame(np.array([x, 0.0]).reshape(2, 1, 1), np.zeros((2, 1, 1)), np.array([[3]]))

    approach = np.arange(3, 0.49, -STEP)
    [row] = scores((at(0), at(x)) for x in [*approach, *approach[::-1]]).itertuples()
    assert (row.efficiency, row.collisions) == (3, 1)
    midpoints = approach[:-1] - STEP / 2
    assert row.safety == pytest.approx(np.log(midpoints[midpoints < 2] / 2).sum(), rel=1e-3)


def test_the_filter_beats_the_measurement_and_finds_the_acceleration():
    generator, observer = np.random.default_rng(0), Observer(np.zeros(4000))
    for t in np.arange(60) * STEP:
        estimate = observer.observe(*generator.normal([[t * t], [2 * t]], NOISE, (2, 4000)))
    assert estimate.mean(axis=1) == pytest.approx([t * t, 2 * t, 2], abs=0.03)
    assert estimate[0].std() < NOISE / 2


def test_hybrid_and_frontier():
    swept = pd.DataFrame(
        {"efficiency": [4.0, 9, 7, 5, 3], "safety": [-1.0, -20, -9, -3, -4], "collisions": [0, 1, 0.025, 0, 0]}
    ).assign(model="ball", partner="passive", controller="safe_set", d_min=range(5), k=1, gain=1, efficiency_se=0)
    [row] = summary(swept).itertuples()
    assert (row.efficiency, row.hybrid, row.hybrid_d_min, row.hybrid_tolerant, row.hybrid_authors) == (4, 5, 3, 7, 5.17)
    assert np.isnan(summary(swept.assign(collisions=1))["hybrid"]).all()
    assert frontier(swept)["efficiency"].tolist() == [4, 5, 7, 9]
