import numpy as np
import pytest

from social_metrics.core.settings import load_settings
from social_metrics.metrics.comfort import predict_comfort
from social_metrics.study import refit
from social_metrics.study.analysis import study
from social_metrics.study.refit import best_threshold, fit_steps
from testbed.rated_trials import PLANTED_DISTANCE, PLANTED_PTTC, planted, rate, write_study


def test_a_threshold_lies_midway_in_the_gap():
    assert best_threshold(np.array([0.5, 0.9, 1.3, 2.0]), np.array([False, False, True, True])) == 1.1
    assert np.isnan(best_threshold(np.array([1.0, 2.0]), np.array([True, True])))
    assert np.isnan(best_threshold(np.array([1.0, 1.0]), np.array([False, True])))


def test_an_inverted_u_is_found_exactly_without_noise():
    variables = np.random.default_rng(0).uniform(0, 2, (300, 3))
    ratings = 2 + 2.0 * ((variables[:, 1] >= 0.8) & (variables[:, 1] < 1.2)) + (variables[:, 2] >= 0.5)
    expected = [(1, 0.8, 2), (1, 1.2, -2), (2, 0.5, 1)]
    assert np.array(fit_steps(variables, ratings)) == pytest.approx(np.array(expected), abs=0.02)


def test_two_planted_steps_are_recovered():
    found = []
    for seed in range(20):
        trials = planted(seed)
        far, slow = trials["min_distance"] >= PLANTED_DISTANCE, trials["min_pttc"] >= PLANTED_PTTC
        trials = rate(trials, 2.3 + 1.2 * far + 1.2 * slow, np.random.default_rng([1, seed]))
        values = refit.fit(refit.variables_of(trials), trials["rating"].to_numpy())
        found.append(
            values["min_distance_edges"] == pytest.approx([PLANTED_DISTANCE], abs=0.05)
            and values["min_pttc_edges"] == pytest.approx([PLANTED_PTTC], abs=0.05)
            and values["min_pttc_weights"] == pytest.approx([0, 6], abs=1.5)
        )
    assert sum(found) >= 15


def test_the_written_settings_load_and_predict_what_was_reported(tmp_path):
    trials = planted(2)
    trials.loc[::3, "lateral_distance"] = np.nan
    trials.loc[5, "min_pttc"] = np.inf
    found = study(*write_study(tmp_path, trials), tmp_path / "out")
    comfort = load_settings(tmp_path / "out" / "refit.yaml").comfort
    assert found.has_skill
    assert comfort.distance_threshold == pytest.approx(PLANTED_DISTANCE, abs=0.05)
    assert comfort.study_speeds == pytest.approx((1.22, 3.13), abs=0.04)
    assert load_settings().changed(found.refit).comfort == comfort
    right = predict_comfort(trials, comfort).comfortable == (trials["rating"] >= 4)
    judged = ~np.isnan(predict_comfort(trials, load_settings().comfort).comfortable)
    reported = found.tables["predictors"].set_index(["predictor", "fit"])["accuracy"]
    assert reported["composite", "refit"] == pytest.approx(right[judged].mean())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_shuffled_ratings_show_no_skill(tmp_path, seed):
    trials = planted(seed, participants=20)
    trials["rating"] = np.random.default_rng(seed).permutation(trials["rating"])
    found = study(*write_study(tmp_path, trials))
    assert not found.has_skill
    assert "no skill shown" in next(line for line in found.summary.splitlines() if line.startswith("  composite  0."))


def test_a_participants_own_ratings_never_reach_their_predictions():
    trials = planted(3, participants=6, each=12)
    trials["unit"] = trials["participant"]
    theirs = (trials["participant"] == "P02").to_numpy()
    reversed_ = trials.assign(rating=np.where(theirs, 6 - trials["rating"], trials["rating"]))
    before, after = refit.held_out_verdicts(trials), refit.held_out_verdicts(reversed_)
    assert np.array_equal(before[theirs], after[theirs])
    assert not np.array_equal(before[~theirs], after[~theirs])


def test_a_chance_pattern_that_survives_leaving_out_is_still_no_skill(tmp_path):
    trials = planted(11)
    trials["rating"] = np.random.default_rng(11).permutation(trials["rating"])
    found = study(*write_study(tmp_path, trials))
    assert found.tables["predictors"].iloc[-1]["balanced_accuracy_low"] > 0.5
    assert not found.has_skill


def test_ratings_that_follow_a_threshold_exactly_show_skill(tmp_path):
    trials = planted(0, participants=8).assign(min_distance=np.tile([0.7, 0.9, 1.5, 1.8], 10))
    found = study(*write_study(tmp_path, trials.assign(rating=np.where(trials["min_distance"] > 1, 5, 2))))
    assert found.has_skill
    assert found.refit["comfort.distance_threshold"] == 1.2
