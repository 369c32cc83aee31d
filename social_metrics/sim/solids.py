"""The shapes that everything is built from, and where a ray first meets one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.core.frames import rotation_2d

BOX, CYLINDER, ELLIPSOID = -1.0, 0.0, 1.0
# Keeps a ray that runs along a face from dividing by zero.
GRAZE = 1e-9


@dataclass(frozen=True, eq=False)
class Solids:
    """Convex solids, a row each.

    Along its own three axes a solid is either the unit box, or x^2 + y^2 + taper z^2 <= 1 cut off at |z| = 1.
    """

    centre: Floats  # (n, 3)
    axes: Floats  # (n, 3, 3): three half-axes at right angles, a row each
    taper: Floats  # BOX, or from CYLINDER to ELLIPSOID
    velocity: Floats  # (n, 3)

    @staticmethod
    def upright(rows: Sequence[Sequence[float]]) -> "Solids":
        """From rows of x, y, bottom, top, size along x, size along y, and taper."""
        x, y, bottom, top, length, width, taper = np.array(rows, dtype=float).reshape(-1, 7).T
        sizes = np.column_stack([length, width, top - bottom])
        centre = np.column_stack([x, y, (bottom + top) / 2])
        return Solids(centre, sizes[:, :, None] * np.eye(3) / 2, taper, np.zeros_like(centre))

    @staticmethod
    def joined(groups: Iterable["Solids"]) -> "Solids":
        columns = zip(*(vars(group).values() for group in (_NOTHING, *groups)), strict=True)
        return Solids(*map(np.concatenate, columns))

    def placed(self, at: Sequence[float] | Floats, yaw: float, velocity: Sequence[float] | Floats = (0, 0)) -> "Solids":
        """Turned about the origin, and then moved over the floor."""
        turn = np.eye(3)
        turn[:2, :2] = rotation_2d(-yaw)
        return Solids(
            self.centre @ turn + np.array([*at, 0]),
            self.axes @ turn,
            self.taper,
            self.velocity + np.array([*velocity, 0]),
        )

    def select(self, rows: Ints | Bools) -> "Solids":
        return Solids(self.centre[rows], self.axes[rows], self.taper[rows], self.velocity[rows])

    def to_local(self) -> Floats:
        """For each solid, the matrix that takes an offset from its centre to its own axes."""
        return self.axes / (self.axes**2).sum(axis=2, keepdims=True)

    def __len__(self) -> int:
        return len(self.taper)


_NOTHING = Solids.upright([])


def first_hit(origin: Floats, direction: Floats, taper: Floats | None) -> Floats:
    """How many times its direction each ray runs before it enters the solid; inf if it never does.

    `origin` and `direction` hold x, y, z in the solid's own axes along their first axis. Boxes have no `taper`.
    """
    with np.errstate(all="ignore"):
        enter, leave = _between_faces(origin[2], direction[2])
        if taper is None:
            spans = [_between_faces(origin[axis], direction[axis]) for axis in (0, 1)]
        else:
            spans = [_inside_barrel(origin, direction, taper)]
        for near, far in spans:
            np.maximum(enter, near, out=enter)
            np.minimum(leave, far, out=leave)
        return np.where((enter <= leave) & (enter > 0), enter, np.inf)


def _between_faces(origin: Floats, direction: Floats) -> tuple[Floats, Floats]:
    step = 1 / direction
    middle = step * -origin
    np.abs(step, out=step)
    return middle - step, middle + step


def _inside_barrel(origin: Floats, direction: Floats, taper: Floats) -> tuple[Floats, Floats]:
    (ox, oy, oz), (dx, dy, dz) = origin, direction
    tapered = taper * dz
    scale = 1 / (dx * dx + dy * dy + tapered * dz)
    middle = -(dx * ox + dy * oy + tapered * oz) * scale
    # NaN for a ray that passes by, which no comparison accepts.
    half = np.sqrt(middle * middle - (ox * ox + oy * oy + taper * oz * oz - 1) * scale)
    return middle - half, middle + half


def sight_blocked(eye: Floats, targets: Floats, solids: Solids) -> Bools:
    """Whether each solid lies between the eye and each target: an array of (targets, solids)."""
    blocked = np.zeros((len(targets), len(solids)), dtype=bool)
    to_local = solids.to_local()
    origin = np.einsum("nij,nj->in", to_local, eye - solids.centre)[:, None]
    direction = (targets - eye) @ to_local.transpose(1, 2, 0) + GRAZE
    boxes = solids.taper == BOX
    for rows, taper in ((boxes, None), (~boxes, solids.taper[~boxes])):
        blocked[:, rows] = first_hit(origin[..., rows], direction[..., rows], taper) < 1
    return blocked
