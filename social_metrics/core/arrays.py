"""Names for numpy array types."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Floats = NDArray[np.floating[Any]]
    Ints = NDArray[np.integer[Any]]
    Bools = NDArray[np.bool_]
else:
    # The robot's numpy cannot subscript these types.
    Floats = Ints = Bools = np.ndarray
