"""Names for numpy array types, and two functions whose numpy forms are slow on small arrays."""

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


def indices(chosen: Bools) -> Ints:
    """As `np.flatnonzero`, without its four layers of calls."""
    return chosen.ravel().nonzero()[0]


def between(values: Floats, least: Floats | float, most: Floats | float) -> Floats:
    """As `np.clip`, in a tenth of the time that the robot's numpy takes."""
    return np.minimum(np.maximum(values, least), most)
