import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from social_metrics.perception.tracking.association import best_pairs


def test_gains_as_much_as_solving_the_whole_matrix():
    random = np.random.default_rng(0)
    for _ in range(300):
        shape = random.integers(1, 12, 2)
        gains = random.integers(1, 20, shape) / 3 * (random.random(shape) < random.random())
        rows, columns = np.nonzero(gains)
        chosen = best_pairs(rows, columns, gains[rows, columns])
        assert len(set(rows[chosen])) == len(set(columns[chosen])) == chosen.sum()
        best = gains[linear_sum_assignment(gains, maximize=True)].sum()
        assert gains[rows[chosen], columns[chosen]].sum() == pytest.approx(best)
