"""Notices a driver that sends recent ranges again under new stamps."""

from collections import deque
from itertools import pairwise

import numpy as np

from social_metrics.safety.guard.scan import Scan

_FEWEST_SAMPLES = 30
_ROUGHNESS_ORDER = 5  # differences of this order cancel the shape of a surface and leave the noise
_LEAST_ROUGHNESS = 0.004  # m, which a millimetre of noise exceeds at three beams in four
_FEWEST_CHANGES = 5  # beams
_GRADUAL = 0.5  # m from one scan to the next; more is something that appeared or left


class RepeatDetector:
    """A real scanner's noise never repeats. A simulated one without noise may, at rest or along a plain corridor."""

    def __init__(self) -> None:
        self._recent: deque[tuple[bytes, Scan]] = deque(maxlen=4)
        self._is_frozen = False

    def is_frozen(self, scan: Scan, is_moving: bool) -> bool:
        content = scan.ranges.tobytes()
        if all(content != earlier for earlier, _ in self._recent):
            self._is_frozen = False
        elif not self._is_frozen:
            has_halted = is_moving and content == self._recent[-1][0] and self._was_changing()
            self._is_frozen = has_halted or self._should_be_noisy(scan)
        self._recent.append((content, scan))
        return self._is_frozen

    def _should_be_noisy(self, scan: Scan) -> bool:
        """Earlier scans count too, since a driver that fails may fill every beam with one value, such as its range."""
        has_ranges = int(np.count_nonzero(scan.has_return())) >= _FEWEST_SAMPLES
        return has_ranges and any(map(_is_noisy, dict(self._recent).values()))

    def _was_changing(self) -> bool:
        """Whether the view changed gradually from each recent scan to the next, as motion makes it."""
        pairs = list(pairwise(scan for _, scan in self._recent))
        return len(self._recent) == self._recent.maxlen and all(_changed_gradually(*pair) for pair in pairs)


def _is_noisy(scan: Scan) -> bool:
    roughness = np.abs(np.diff(np.where(scan.has_return(), scan.ranges, np.nan), _ROUGHNESS_ORDER))
    roughness = roughness[np.isfinite(roughness)]
    return len(roughness) >= _FEWEST_SAMPLES and bool(np.percentile(roughness, 25) > _LEAST_ROUGHNESS)


def _changed_gradually(earlier: Scan, later: Scan) -> bool:
    if len(earlier.ranges) != len(later.ranges):
        return False
    both = earlier.has_return() & later.has_return()
    changes = np.abs(later.ranges[both] - earlier.ranges[both])
    changes = changes[changes > 0]
    return len(changes) >= _FEWEST_CHANGES and bool(np.median(changes) < _GRADUAL)
