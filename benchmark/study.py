"""How often the statistics are right on synthetic studies with a known truth, and `compare` on real runs."""

import tempfile
from pathlib import Path

import numpy as np

from social_metrics.core.settings import Settings
from social_metrics.study import refit
from social_metrics.study.association import correlations
from social_metrics.study.comparison import compare
from social_metrics.study.effects import contrast
from social_metrics.study.predictors import judge_predictors
from social_metrics.study.resampling import ALPHA, numbered
from testbed.rated_trials import PLANTED_DISTANCE, PLANTED_PTTC, kinematics, planted, rate
from testbed.scored_runs import scored_navwareset

STUDIES = 200


def claims_skill(trials):
    """For the distance, PTTC and composite predictors."""
    trials = trials.assign(unit=numbered(trials["participant"].tolist()))
    fitted = refit.fit(refit.variables_of(trials), trials["rating"].to_numpy())
    table = judge_predictors(trials, Settings().comfort, fitted, 0, [])
    return (table["beats_chance"][table["fit"] == "held_out"] == 1).tolist()


def recovery():
    errors = []
    for seed in range(STUDIES):
        generator, one = np.random.default_rng([1, seed]), planted(seed)
        far, slow = one["min_distance"] >= PLANTED_DISTANCE, one["min_pttc"] >= PLANTED_PTTC
        single, both = (
            refit.fit(refit.variables_of(trials), trials["rating"].to_numpy())
            for trials in (one, rate(one, 2.3 + 1.2 * far + 1.2 * slow, generator))
        )
        used = {name[: -len("_weights")] for name in both if name.endswith("_weights") and any(both[name])}
        errors.append(
            (
                abs(single["distance_threshold"] - PLANTED_DISTANCE),
                np.abs(np.array(both["min_distance_edges"]) - PLANTED_DISTANCE).min(),
                np.abs(np.array(both["min_pttc_edges"]) - PLANTED_PTTC).min(),
                used == {"min_distance", "min_pttc"},
            )
        )
    errors = np.array(errors)
    for name, error in zip(("one threshold, m", "two steps, m", "two steps, s"), errors.T, strict=False):
        print(f"Planted, {name}: median error {np.median(error):.3f}, 95th percentile {np.percentile(error, 95):.3f}")
    print(f"Exactly the two planted variables are used in {errors[:, 3].mean():.1%}")
    print(f"Skill is found in {sum(claims_skill(planted(seed))[2] for seed in range(20))} of 20 planted studies")


def shuffled():
    for participants in (32, 8):
        claims = []
        for seed in range(STUDIES):
            trials = planted(seed, participants=participants)
            claims.append(claims_skill(trials.assign(rating=np.random.default_rng(seed).permutation(trials["rating"]))))
        print(f"Shuffled, {participants} participants: skill claimed for distance, PTTC, composite in", end=" ")
        print(*np.sum(claims, axis=0), f"of {STUDIES}")


def false_alarms():
    """Each participant meets one speed and has a strong bias of their own; speed has no effect."""
    found = []
    for seed in range(2 * STUDIES):
        generator = np.random.default_rng([2, seed])
        trials = rate(kinematics(generator, participants=16), 3.5, generator, personal=0.8, noise=0.6)
        units = numbered(trials["participant"].tolist())
        row = correlations(trials.assign(unit=units), ["robot_speed"], seed).iloc[0]
        effect = contrast(trials["rating"].to_numpy(), units, units % 2, seed)
        covers = effect["difference_low"] <= 0 <= effect["difference_high"]
        found.append((row["p_by_trial"] < ALPHA, row["p_by_participant"] < ALPHA, effect["p"] < ALPHA, covers))
    names = ("dCor p < 0.05 by trial", "by participant", "compare p < 0.05", "its interval holds the truth")
    print("No effect:", "; ".join(f"{name} {share:.1%}" for name, share in zip(names, np.mean(found, 0), strict=True)))


def real_runs():
    for scenario in ("Frontal Approach", None):
        with tempfile.TemporaryDirectory() as folder:
            print(f"\nNavWareSet: {scenario or 'all scenarios'}")
            print(compare(scored_navwareset(Path(folder), scenario)).summary)


if __name__ == "__main__":
    recovery()
    shuffled()
    false_alarms()
    real_runs()
