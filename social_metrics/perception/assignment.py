"""The best one-to-one choice among a few possible pairs.

Importing scipy.optimize for this would cost `track` more than a hundred clouds do, and its solver is dense.
"""

import heapq
from collections import defaultdict

import numpy as np

from social_metrics.core.arrays import Floats, Ints


def best_pairs(rows: Ints, columns: Ints, gains: Floats) -> Ints:
    """The indices of the pairs that share no row or column and have the greatest sum of gains, all positive."""
    is_alone = (np.bincount(rows).take(rows) == 1) & (np.bincount(columns).take(columns) == 1)
    contested = np.flatnonzero(~is_alone)
    options: dict[int, list[tuple[int, float, int]]] = defaultdict(list)
    for pair, row, column, gain in zip(
        *(values.tolist() for values in (contested, rows[contested], columns[contested], gains[contested])), strict=True
    ):
        options[row].append((column, -gain, pair))
    return np.concatenate([np.flatnonzero(is_alone), np.array(_cheapest(options), np.intp)])


def _cheapest(options: dict[int, list[tuple[int, float, int]]]) -> list[int]:
    """Shortest augmenting paths over each row's (column, cost, pair), with prices on the columns."""
    price: dict[int, float] = defaultdict(float)
    holder: dict[int, tuple[int, float, int]] = {}  # column: row, cost, pair
    for start, choices in options.items():
        choices.append((-1 - start, 0.0, -1))  # a column of its own, for staying unpaired
        queue = [(cost + price[column], column, start, cost, pair, None) for column, cost, pair in choices]
        heapq.heapify(queue)
        reached = {}
        while True:
            distance, column, *step = heapq.heappop(queue)
            if column in reached:
                continue
            reached[column] = (distance, *step)
            if column not in holder:
                break
            row, held_cost, _ = holder[column]
            base = distance - held_cost - price[column]
            for other, cost, pair in options[row]:
                if other not in reached:
                    heapq.heappush(queue, (base + cost + price[other], other, row, cost, pair, column))
        for visited, (length, *_) in reached.items():
            price[visited] += distance - length
        while column is not None:
            _, row, cost, pair, previous = reached[column]
            holder[column], column = (row, cost, pair), previous
    return [pair for _, _, pair in holder.values() if pair >= 0]
