"""The best one-to-one choice among a few possible pairs.

Importing scipy.optimize for this would cost `track` more than a hundred clouds do, and its solver is dense.
"""

import heapq
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from social_metrics.core.arrays import Floats, Ints, indices


class _Step(NamedTuple):
    """A row's move to a column, from the `previous` one."""

    distance: float
    column: int
    row: int
    cost: float
    pair: int
    previous: int


def best_pairs(rows: Ints, columns: Ints, gains: Floats) -> Ints:
    """The indices of the pairs that share no row or column and have the greatest sum of gains, all positive."""
    is_alone = (np.bincount(rows)[rows] == 1) & (np.bincount(columns)[columns] == 1)
    contested = indices(~is_alone)
    if not len(contested):
        return np.arange(len(rows))
    options: dict[int, list[tuple[int, float, int]]] = defaultdict(list)
    for pair, row, column, gain in zip(
        *(values.tolist() for values in (contested, rows[contested], columns[contested], gains[contested])), strict=True
    ):
        options[row].append((column, -gain, pair))
    return np.concatenate([indices(is_alone), np.array(_cheapest(options), np.intp)])


def _cheapest(options: dict[int, list[tuple[int, float, int]]]) -> list[int]:
    """Shortest augmenting paths over each row's (column, cost, pair), with prices on the columns."""
    price: dict[int, float] = defaultdict(float)
    holder: dict[int, _Step] = {}
    for start, choices in options.items():
        choices.append((-1 - start, 0.0, -1))  # a column of its own, for staying unpaired
        queue = [_Step(cost + price[column], column, start, cost, pair, column) for column, cost, pair in choices]
        heapq.heapify(queue)
        reached: dict[int, _Step] = {}
        while (step := heapq.heappop(queue)).column in holder:
            if step.column not in reached:
                reached[step.column], held = step, holder[step.column]
                base = step.distance - held.cost - price[step.column]
                for column, cost, pair in options[held.row]:
                    heapq.heappush(queue, _Step(base + cost + price[column], column, held.row, cost, pair, step.column))
        for column, visit in reached.items():
            price[column] += step.distance - visit.distance
        holder[step.column] = step
        while step.row != start:
            step = reached[step.previous]
            holder[step.column] = step
    return [step.pair for step in holder.values() if step.pair >= 0]
