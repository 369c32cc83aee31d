"""What must not matter: the frame, the clock, the names, the sample rate, and who is called the robot."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from social_metrics.core.frames import rotation_2d
from social_metrics.core.settings import Settings
from social_metrics.core.trajectories import Track, Trajectories
from social_metrics.metrics.trial import score_hindsight
from social_metrics.pipeline.metrics import score_causal
from social_metrics.sim.conflict_paper import PAPER_SCENARIOS, PERSON_ID, paper_run
from testbed.encounters import mapped, noisy_paper_run, trial

noisy_runs = st.builds(
    noisy_paper_run, st.sampled_from(list(PAPER_SCENARIOS)), st.integers(0, 1000), st.sampled_from([0.0, 0.02])
)
changes = st.tuples(st.floats(-3.2, 3.2), st.booleans(), st.floats(-1e4, 1e4), st.sampled_from([-50.0, 3.3, 1.7e9]))
ROUNDING = 3e-3  # an epoch time holds only 0.2 microseconds, which a prediction over 10 s magnifies
TIMES = ("t_start", "t_end", "t_closest")


def assert_unchanged(score, run, change):
    angle, mirrored, shift, delay = change
    turn = rotation_2d(angle) @ np.diag([1, -1 if mirrored else 1])
    moved = mapped(run, lambda track: Track(track.t + delay, track.position @ turn.T + (shift, -shift / 3)))
    before, after = (
        score(run, Settings()),
        score(Trajectories(moved.robot, {"Zoe": moved.people[PERSON_ID]}), Settings()),
    )
    (first,), (second,) = before.encounters, after.encounters
    restored = second.row() | {name: getattr(second, name) - delay for name in TIMES} | {"person": PERSON_ID}
    for name, value in first.row().items():
        expected = pytest.approx(value, rel=ROUNDING, abs=ROUNDING, nan_ok=True) if isinstance(value, float) else value
        assert restored[name] == expected, name
    assert after.summary == pytest.approx(before.summary, rel=ROUNDING, abs=ROUNDING, nan_ok=True)
    np.testing.assert_allclose(after.steps["Zoe"]["potential"], before.steps[PERSON_ID]["potential"], atol=ROUNDING)


@settings(phases=[Phase.generate])
@given(noisy_runs, changes)
def test_moving_turning_mirroring_delaying_and_renaming_change_nothing(run, change):
    assert_unchanged(score_hindsight, run, change)


@settings(max_examples=2, phases=[Phase.generate])
@given(noisy_runs, changes)
@pytest.mark.slow
def test_nor_do_they_change_the_live_values(run, change):
    assert_unchanged(score_causal, run, change)


@given(noisy_runs)
def test_swapping_the_agents_swaps_their_responsibilities(run):
    (first,) = score_hindsight(run, Settings()).encounters
    (second,) = score_hindsight(trial(run.people[PERSON_ID], run.robot), Settings()).encounters
    assert (second.responsibility_robot, second.responsibility_human, second.intensity) == pytest.approx(
        (first.responsibility_human, first.responsibility_robot, first.intensity)
    )


@pytest.mark.parametrize("name", PAPER_SCENARIOS)
@pytest.mark.parametrize("dt", [0.01, 0.05, 0.1])
def test_halving_the_rate_changes_little(name, dt):
    fine, coarse = (
        score_hindsight(mapped(paper_run(name, step), lambda track: Track(track.t, track.position)), Settings())
        for step in (dt, 2 * dt)
    )
    for field in ("intensity", "responsibility_robot", "min_distance", "lateral_distance", "min_pttc", "bis_safety"):
        expected = pytest.approx(getattr(fine.encounters[0], field), rel=0.02, abs=0.01)
        assert getattr(coarse.encounters[0], field) == expected, field


@given(noisy_runs)
def test_halving_the_rate_of_a_noisy_track_stays_within_the_uncertainty(run):
    (fine,) = score_hindsight(run, Settings()).encounters
    (coarse,) = score_hindsight(mapped(run, lambda track: track.select(slice(None, None, 2))), Settings()).encounters
    assert abs(fine.responsibility_robot - coarse.responsibility_robot) <= 2 * coarse.responsibility_robot_std + 0.06
    assert coarse.min_distance == pytest.approx(fine.min_distance, abs=0.08)
