"""A robot and a partner chase their own goals through one small space."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from social_metrics.core.arrays import Floats, Ints
from social_metrics.safety.controllers.bases import dot
from social_metrics.safety.controllers.laws import Others, Tuning, safe_control
from social_metrics.sim.bis.bodies import FRAME_RATE, MODELS, NOISE, REAL, BallBody, HurriedBall, Observer

PARTNERS = ("passive", "interactive", "robot")
SCENARIOS = 40
FRAMES = 30 * FRAME_RATE

GOAL_DISTANCE = 0.3  # m
GOAL_SPEED = 0.5  # m/s
_GOAL_BOX = ((-2.5, -2.5, 2.5), (2.5, 2.5, 5.0))
_GOALS = 100  # far more than anyone reaches
_STARTS = ((-5.0, -5.0, 0.0), (5.0, 5.0, 0.0))
_INTERACTIVE_HUMAN = ("safe_set", Tuning(d_min=1.0, k=1.0, gain=10.0))


class Script(NamedTuple):
    """All that is random for one agent. Every controller and tuning meets the same."""

    start: Floats  # (3,)
    goals: Floats  # (3, goals, scenarios)
    noise: Floats  # (frames, 4, 3, 1, scenarios): of position, velocity, yaw and control


class Frame(NamedTuple):
    """One agent's true state. `goals_reached` counts on in place."""

    position: Floats
    velocity: Floats
    goals_reached: Ints


def draw_scripts(scenarios: int = SCENARIOS, seed: int = 0) -> list[Script]:
    """The robot's script and the partner's. A scenario is the same however many are drawn."""
    scripts = []
    for agent, start in enumerate(_STARTS):
        generators = [np.random.default_rng([seed, agent, scenario]) for scenario in range(scenarios)]
        goals = np.stack([generator.uniform(*_GOAL_BOX, (_GOALS, 3)).T for generator in generators], axis=-1)
        noise = np.stack([generator.normal(0, NOISE, (FRAMES, 4, 3, 1)) for generator in generators], axis=-1)
        scripts.append(Script(np.array(start, REAL), goals.astype(REAL), noise.astype(REAL)))
    return scripts


class _Agent:
    def __init__(
        self, kind: type[BallBody], dimensions: int, script: Script, law: tuple[str, Tuning] | None, tunings: int
    ) -> None:
        self._goals, self._noise, self._law = script.goals[:dimensions], script.noise, law
        shape = (tunings, script.goals.shape[-1])
        self._body = kind(np.tile(script.start[:dimensions, None, None], shape))
        self._observer = Observer(self._body.position)
        self._reached = np.zeros(shape, dtype=int)
        self._goal = np.repeat(self._goals[:, :1], tunings, axis=1)

    def frame(self) -> Frame:
        return Frame(self._body.position, self._body.velocity, self._reached)

    def observe(self, index: int) -> Floats:
        body = self._body
        position_error, velocity_error = self._noise[index, :2, : len(body.position)]
        return self._observer.observe(body.position + position_error, body.velocity + velocity_error)

    def act(self, index: int, own: Floats, other: Floats) -> None:
        yaw_error, control_noise = self._noise[index, 2:]
        base = self._body.estimated(own[0], own[1], yaw_error[0])
        control = self._body.reference(base, self._goal)
        if self._law:
            control = safe_control(*self._law, base, control, Others(*other[:, :, None]))
        self._body.advance(control, control_noise)
        self._collect_goals()

    def _collect_goals(self) -> None:
        offset, velocity = self._body.position - self._goal, self._body.velocity
        arrived = (dot(offset, offset) < GOAL_DISTANCE**2) & (dot(velocity, velocity) < GOAL_SPEED**2)
        tuning, scenario = np.divmod(np.flatnonzero(arrived), arrived.shape[1])
        self._reached[tuning, scenario] += 1
        self._goal[:, tuning, scenario] = self._goals[:, self._reached[tuning, scenario] % _GOALS, scenario]


def play(
    model: str, partner: str, controller: str | None, tunings: Floats, scripts: list[Script]
) -> Iterator[tuple[Frame, Frame]]:
    """The robot and its partner after each frame.

    Args:
        partner: A `passive` human, an `interactive` one, or a second `robot` just like the first.
        controller: None drives on the reference control alone.
        tunings: Rows of d_min, k and gain.
    """
    kind, dimensions = MODELS[model]
    by_run = np.repeat(np.asarray(tunings, REAL).T[:, :, None], scripts[0].goals.shape[-1], axis=2)
    law = (controller, Tuning(*by_run)) if controller else None
    robot = _Agent(kind, dimensions, scripts[0], law, len(tunings))
    if partner == "passive":
        other = _Agent(HurriedBall, dimensions, scripts[1], None, 1)
    elif partner == "interactive":
        other = _Agent(BallBody, dimensions, scripts[1], _INTERACTIVE_HUMAN, len(tunings))
    else:
        other = _Agent(kind, dimensions, scripts[1], law, len(tunings))
    for index in range(FRAMES):
        robot_seen, other_seen = robot.observe(index), other.observe(index)
        robot.act(index, robot_seen, other_seen)
        other.act(index, other_seen, robot_seen)
        yield robot.frame(), other.frame()
