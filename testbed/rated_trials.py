"""Synthetic studies: results folders and ratings with a known truth."""

import numpy as np
import pandas as pd

from social_metrics.io.tables.writing import write_frame

PLANTED_DISTANCE, PLANTED_PTTC = 1.2, 0.9


def kinematics(generator, participants=32, each=5):
    """Straight passes, designed like the comfort study: each participant meets one speed."""
    count = participants * each
    participant = np.repeat(np.arange(participants), each)
    speed = np.where(participant % 2, 2.8, 1.4) + generator.normal(0, 0.02, count)
    distance = generator.uniform(0.6, 2.0, count)
    return pd.DataFrame(
        {
            "trial": [f"run_{number:04}" for number in range(count)],
            "participant": [f"P{number:02}" for number in participant],
            "condition": np.where(participant % 2, "fast", "slow"),
            "order": np.tile(np.arange(each) + 1, participants),
            "robot_speed": speed,
            "min_distance": distance,
            "lateral_distance": distance * generator.uniform(1, 1.3, count),
            "max_curvature": generator.uniform(0, 1.6, count),
            "min_pttc": 2 * distance / (speed + 1.3) * generator.uniform(0.7, 1.5, count),
            "distance_at_min_pttc": distance * generator.uniform(1.1, 1.9, count),
        }
    )


def rate(trials, latent, generator, personal=0.3, noise=0.4):
    """Ratings from 1 to 5: the latent comfort, each participant's own bias, and noise."""
    people, who = np.unique(trials["participant"].tolist(), return_inverse=True)
    felt = latent + generator.normal(0, personal, len(people))[who] + generator.normal(0, noise, len(trials))
    return trials.assign(rating=np.clip(np.round(felt), 1, 5))


def planted(seed, **size):
    """Ratings that rise at a least distance of 1.2 m."""
    generator = np.random.default_rng(seed)
    trials = kinematics(generator, **size)
    return rate(trials, 2.7 + 1.6 * (trials["min_distance"] >= PLANTED_DISTANCE), generator)


def write_results(folder, trials):
    """A results folder whose trials have these columns, and a bystander's encounter each."""
    trials = trials.drop(columns=["participant", "condition", "order", "rating"], errors="ignore")
    write_frame(folder / "trials.csv", trials if "status" in trials else trials.assign(status="ok"))
    encounters = [trials.assign(is_participant=0, min_distance=9.0), trials.assign(is_participant=1)]
    write_frame(folder / "encounters.csv", pd.concat(encounters))
    return folder


def write_study(folder, trials):
    """The paths of a results folder and of its ratings."""
    columns = [name for name in ("trial", "participant", "condition", "order", "rating") if name in trials]
    write_frame(folder / "ratings.csv", trials[columns])
    return write_results(folder / "results", trials), folder / "ratings.csv"
