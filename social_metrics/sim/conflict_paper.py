"""The scenarios of Wenzel and Probst: two walkers, each of whom either yields by social forces or walks straight.

The paper gives the constants of the force. The rest of the set-up is fitted to its Table I.
"""

import cmath
import functools
import math
from typing import NamedTuple

import numpy as np

from social_metrics.core.scene import ROBOT_ID
from social_metrics.core.trajectories import Track, Trajectories

PERSON_ID = "person"

STEP = 0.01  # s
SPEED = 1.0  # m/s, which is also the cap
HALF_WAY = 10.0  # m from each start to where the straight paths meet
ARRIVED = 0.2  # m from the goal
RELAXATION = 0.035  # s

# A, lambda, gamma, n and n' of the paper.
STRENGTH = 5.1
VELOCITY_WEIGHT = 3.0
RANGE_FACTOR = 0.35
TURNING_FOCUS = 1.0
BRAKING_FOCUS = 3.0


class PaperScenario(NamedTuple):
    title: str
    robot_yields: bool
    person_yields: bool
    person_heading: complex = -1  # the robot heads along +x


PAPER_SCENARIOS = {
    "conflict_s1": PaperScenario("S1 nobody yields", False, False),
    "conflict_s2": PaperScenario("S2 the person yields", False, True),
    "conflict_s3": PaperScenario("S3 the robot yields", True, False),
    "conflict_s4": PaperScenario("S4 both yield", True, True),
    "conflict_crossing": PaperScenario("Crossing at 90 degrees", True, True, 1j),
}

# As published, for S1 to S4, under the names of a trial's summary. The intensities are those of the paper's text.
TABLE_I = {
    "mean_speed": (1.0, 1.0, 0.98, 0.99),
    "mean_acceleration": (0.0, 0.0, 0.0, 0.0),
    "max_acceleration": (0.0, 0.0, 0.14, 0.05),
    "mean_jerk": (0.0, 0.0, 0.0, 0.0),
    "max_jerk": (0.0, 0.0, 0.88, 0.89),
    "clearing_distance": (0.0, 1.18, 1.18, 1.54),
    "space_violation_rate": (0.12, 0.11, 0.11, 0.10),
    "collision_index": (1.0, 0.03, 0.03, 0.0),
    "min_ttc": (0.0, 3.63, 3.63, 4.79),
    "projected_path_duration": (3.0, 3.0, 3.0, 0.0),
    "mean_intensity": (10.255, 4.910, 4.910, 3.889),
    "mean_responsibility_robot": (0.0, 0.0, 1.0, 0.5),
    "mean_responsibility_human": (0.0, 1.0, 0.0, 0.5),
}


def paper_run(name: str, dt: float = STEP) -> Trajectories:
    """Both walkers with their velocities, from time 0 until the first arrives, sampled at a multiple of 0.01 s."""
    states = np.array(_simulate(PAPER_SCENARIOS[name]))[:: round(dt / STEP)]
    t = np.arange(len(states)) * dt
    position, velocity = (np.stack([part.real, part.imag], axis=-1) for part in (states[:, 0], states[:, 1]))
    tracks = {
        agent: Track(t, position[:, column], velocity[:, column], np.angle(states[:, 1, column]))
        for column, agent in enumerate((ROBOT_ID, PERSON_ID))
    }
    return Trajectories(tracks.pop(ROBOT_ID), tracks)


@functools.cache
def _simulate(scenario: PaperScenario) -> list[tuple[list[complex], list[complex]]]:
    """Positions and velocities at each step. Points of the plane are complex numbers here."""
    headings = [1 + 0j, complex(scenario.person_heading)]
    goals = [HALF_WAY * heading for heading in headings]
    positions, velocities = [-goal for goal in goals], [SPEED * heading for heading in headings]
    states = [(positions, velocities)]
    while all(abs(goal - position) > ARRIVED for goal, position in zip(goals, positions, strict=True)):
        changed = []
        for me, yields in enumerate((scenario.robot_yields, scenario.person_yields)):
            wanted = SPEED * (goals[me] - positions[me]) / abs(goals[me] - positions[me])
            if yields:
                wanted += _force(positions[1 - me] - positions[me], velocities[me] - velocities[1 - me])
            velocity = velocities[me] + (wanted - velocities[me]) * STEP / RELAXATION
            changed.append(velocity / max(abs(velocity) / SPEED, 1.0))
        velocities = changed
        positions = [position + velocity * STEP for position, velocity in zip(positions, velocities, strict=True)]
        states.append((positions, velocities))
    return states


def _force(to_other: complex, closing_velocity: complex) -> complex:
    """The interaction force of Moussaid et al., as a change of the wanted velocity."""
    toward = to_other / abs(to_other)
    interaction = VELOCITY_WEIGHT * closing_velocity + toward
    reach = RANGE_FACTOR * abs(interaction)
    # Rounded, so that an exact collision course is broken by the sign rule and not by arithmetic noise.
    angle = round(cmath.phase(toward / interaction), 12)
    braking = math.exp(-((BRAKING_FOCUS * reach * angle) ** 2))
    turning = (1 if angle >= 0 else -1) * math.exp(-((TURNING_FOCUS * reach * angle) ** 2))
    return -STRENGTH * math.exp(-abs(to_other) / reach) * complex(braking, turning) * interaction / abs(interaction)
