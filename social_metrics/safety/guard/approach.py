"""How much free path a speed needs when a person walks toward the robot, and the other way round."""

from typing import NamedTuple

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.safety.guard.kinematics import Twist


class Approach(NamedTuple):
    """One path. Lengths along it are in seconds at the twist's full speed, which also serves a turn on the spot.

    Attributes:
        speed: The twist's, in m/s. Other speeds are shares of it.
        present: The share at which the robot moves now.
        walker: The share at which a walker uses the path up.
        braking: Seconds from the start of braking at full speed to rest.
        reaction: Seconds from now to the start of braking.
        scan_age: Seconds for which the walker has come on unseen.
    """

    twist: Twist
    speed: float
    present: float
    walker: float
    braking: float
    reaction: float
    scan_age: float

    def with_reserve(self, share: float) -> "Approach":
        """The path for a robot that counts on only this share of its deceleration, and on no walker."""
        return self._replace(walker=0.0, braking=self.braking / share)

    def length_needed(self, share: float = 1.0) -> float:
        """The free path with which the robot may go at this share and still be at rest when the walker arrives."""
        braking = share * self.braking
        driven = max(share, self.present) * self.reaction + share * braking / 2
        return driven + self.walker * (self.scan_age + self.reaction + braking)

    def safe_speed(self, free: float) -> float:
        return float(self.safe_speeds(free))

    def safe_speeds(self, free: float | Floats, final_speed: float = 0.0) -> Floats:
        """The inverse of `length_needed`, in m/s: the lesser of the roots for slowing down and for speeding up.

        With a `final_speed`, the robot need only have slowed to that.
        """
        left = free + (final_speed / self.speed) ** 2 * self.braking / 2 - self.walker * (self.scan_age + self.reaction)
        slowing = self._root(self.walker, left - self.present * self.reaction)
        return self.speed * np.minimum(slowing, self._root(self.walker + self.reaction / self.braking, left))

    def _root(self, linear: float, length: float | Floats) -> Floats:
        return np.sqrt(linear**2 + 2 * np.maximum(length, 0.0) / self.braking) - linear
