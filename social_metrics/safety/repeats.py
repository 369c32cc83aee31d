"""Notices a driver that sends its last ranges again under new stamps."""

from collections import deque
from itertools import pairwise

import numpy as np

from social_metrics.safety.scan import Scan

_FEWEST_RETURNS = 30  # with fewer, two scans could be equal by chance
_ROUGHNESS_ORDER = 5  # differences of this order cancel the shape of a surface and leave the noise
_LEAST_ROUGHNESS = 0.01  # m, which a millimetre of noise gives


class RepeatDetector:
    """A real scanner's noise never repeats. A simulated one without noise may, at rest or along a plain corridor."""

    def __init__(self) -> None:
        self._recent: deque[Scan] = deque(maxlen=4)
        self._is_frozen = False

    def is_frozen(self, scan: Scan, is_moving: bool) -> bool:
        if not self._recent or scan.ranges.tobytes() != self._recent[-1].ranges.tobytes():
            self._is_frozen = False
        elif not self._is_frozen and len(returns := scan.ranges[scan.has_return()]) >= _FEWEST_RETURNS:
            is_noisy = np.median(np.abs(np.diff(returns, _ROUGHNESS_ORDER))) > _LEAST_ROUGHNESS
            self._is_frozen = bool(is_noisy) or (is_moving and self._was_changing())
        self._recent.append(scan)
        return self._is_frozen

    def _was_changing(self) -> bool:
        """Whether most returns changed from each recent scan to the next."""
        returns = [scan.ranges[scan.has_return()] for scan in self._recent]
        kept = [np.isin(later, earlier).sum() / max(len(later), 1) for earlier, later in pairwise(returns)]
        return len(self._recent) == self._recent.maxlen and max(kept) < 0.5
