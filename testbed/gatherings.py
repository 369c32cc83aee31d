"""Labelled groups, public and synthetic, and the usual score for finding them."""

import csv
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from social_metrics.cli.main import main


class Frame(NamedTuple):
    t: float
    ids: list
    poses: np.ndarray  # x, y and, for conversations, yaw
    groups: list  # sets of two or more ids


def cocktail_party(folder):
    frames = []
    lines = ((folder / name).read_text().splitlines() for name in ("features.txt", "group_names.txt"))
    for features, labels in zip(*lines, strict=True):
        t, *cells = features.split()
        table = np.reshape(cells, (-1, 4))
        groups = [set(names.split()) for names in re.findall("<(.*?)>", labels)]
        frames.append(Frame(float(t), table[:, 0].tolist(), table[:, 1:].astype(float), _plural(groups)))
    return frames


def eth_ucy(folder):
    """Positions only. Lines of the labels that share a person are one group."""
    groups = []
    for line in (folder / "groups.txt").read_text().splitlines():
        members = set(line.split())
        groups = [group for group in groups if not group & members] + [
            members.union(*(group for group in groups if group & members))
        ]
    table = np.loadtxt(folder / "obsmat.txt")
    numbers = np.unique(table[:, 0])
    frames = []
    for number in numbers:
        rows = table[table[:, 0] == number]
        ids = [f"{name:.0f}" for name in rows[:, 1]]
        t = round(0.4 * number / np.median(np.diff(numbers)), 3)
        frames.append(Frame(t, ids, rows[:, [2, 4]], _plural(group & set(ids) for group in groups)))
    return frames


def dense_room(seed, people=18, area=30.0, yaw_noise=0.45, directions=None, layouts=20):
    """Rings, arcs at a poster and people alone, packed into a square. Each layout lasts five frames, 3 s apart.

    `directions` rounds the facings to that many, as coarse head-pose classifiers do.
    """
    rng = np.random.default_rng(seed)
    frames = []
    for layout in range(layouts):
        places, yaws, groups = _layout(rng, people, np.sqrt(area))
        ids = [f"{layout}-{row}" for row in range(len(places))]
        for _ in range(5):
            yaw = yaws + rng.normal(0, yaw_noise, len(yaws))
            if directions:
                yaw = np.round(yaw * directions / (2 * np.pi)) * 2 * np.pi / directions
            xy = np.column_stack([places.real, places.imag]) + rng.normal(0, 0.08, (len(places), 2))
            members = _plural({ids[row] for row in group} for group in groups)
            frames.append(Frame(3.0 * len(frames), ids, np.column_stack([xy, yaw]), members))
    return frames


def _layout(rng, people, side):
    places, yaws, groups, rings = np.zeros(0, complex), [], [], []
    for _ in range(2000):
        size = min(rng.choice([1, 2, 3, 4, 5, 6], p=[0.15, 0.3, 0.25, 0.15, 0.1, 0.05]), people - len(places))
        arc = rng.choice([0.55, 1.0], p=[0.3, 0.7])
        radius = (0.25 + 0.1 * size) / np.sqrt(arc) * rng.uniform(0.85, 1.2)
        angles = 2 * np.pi * (rng.random() + arc * (np.arange(size) + rng.normal(0, 0.08, size)) / size)
        centre = complex(*rng.uniform(0, side, 2))
        ring = centre + radius * np.exp(1j * angles)
        # Groups may stand back to back, but not in each other's space.
        if (abs(ring[:, None] - places) > 0.55).all() and all(abs(centre - c) > radius + r + 0.3 for c, r in rings):
            groups.append(range(len(places), len(places) + size))
            rings.append((centre, radius))
            places, yaws = np.append(places, ring), np.append(yaws, angles + np.pi)
        if len(places) == people:
            break
    return places, yaws, groups


def found_by_command(frames, folder, *options):
    """The groups of each frame, as `social-metrics engagement` finds them."""
    with (folder / "tracks.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["t", "id", "x", "y", "yaw"][: 2 + frames[0].poses.shape[1]])
        for frame in frames:
            writer.writerows([frame.t, name, *pose] for name, pose in zip(frame.ids, frame.poses.tolist(), strict=True))
    assert main(["engagement", str(folder / "tracks.csv"), "-o", str(folder / "states.csv"), *options]) == 0
    found = defaultdict(lambda: defaultdict(set))
    with (folder / "states.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            if row["group"]:
                found[round(float(row["t"]), 2)][row["group"]].add(row["id"])
    return [list(found[round(frame.t, 2)].values()) for frame in frames]


def group_f1(frames, found, overlap=2 / 3, pooled=False):
    """Precision and recall are averaged over the frames in which they are defined, or else pooled over all."""
    counts = []
    for frame, guesses in zip(frames, found, strict=True):
        hits = sum(
            any(len(group & guess) >= overlap * max(len(group), len(guess)) - 1e-9 for guess in guesses)
            for group in frame.groups
        )
        counts.append((hits, len(guesses), len(frame.groups)))
    hits, guessed, labelled = np.sum(counts, axis=0, keepdims=True).T if pooled else np.transpose(counts)
    precision, recall = (np.mean(hits[total > 0] / total[total > 0]) for total in (guessed, labelled))
    return 2 * precision * recall / (precision + recall)


def _plural(groups):
    return [group for group in groups if len(group) > 1]
