"""The planner's velocity command, corrected by a safe controller against everyone who is tracked."""

import math

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.errors import MalformedMessage
from social_metrics.core.health import Finding, Level
from social_metrics.core.scene import People, RobotState, Scene
from social_metrics.core.settings import Settings
from social_metrics.safety.controllers.bases import Mecanum, Unicycle
from social_metrics.safety.controllers.laws import Others, Tuning, safe_control
from social_metrics.safety.guard.kinematics import REST, Twist

# Each base, and which of vx, vy and yaw rate it controls.
_BASES = {"mecanum": (Mecanum, [0, 1, 2]), "unicycle": (Unicycle, [0, 2])}
_NEGLIGIBLE = 1e-3  # m/s or rad/s: a smaller correction leaves the command as it came
_REPORTED_FOR = 1.0  # s after a correction


class SafeFilterStage:
    """Times named `now` are those of a steady clock."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings.safe_filter
        self._tuning = Tuning(*getattr(self._settings, self._settings.controller))
        self._scene: Scene | None = None
        self._arrival = self._corrected = -math.inf
        self._delay = 0.0

    def on_scene(self, scene: Scene, now: float, delay: float = 0.0) -> None:
        """Take an update of the tracker, whose stamp is `delay` seconds old."""
        self._scene, self._arrival, self._delay = scene, now, delay

    def step(self, command: Twist, now: float) -> Twist:
        """The command to send in place of the planner's."""
        if not all(map(math.isfinite, command)):
            raise MalformedMessage("the planner's command holds NaN or infinity, so zeros were sent; fix the planner")
        if not any(command):
            return REST
        if self._scene is None or self._scene.robot is None or self._why_stale(now):
            return self._capped(command)
        corrected = self._correct(np.array(command), self._scene.robot, self._scene.people, self._age(now))
        if np.abs(corrected - command).max() < _NEGLIGIBLE:
            return command
        self._corrected = now
        return Twist(*corrected.tolist())

    def findings(self, now: float) -> list[Finding]:
        if cause := self._why_stale(now):
            cap = self._settings.stale_speed
            action = f"capping the speed at {cap:g} m/s" if cap else "sending zeros"
            return [Finding("people", Level.ERROR, f"people are stale, so the safe filter is {action}: {cause}")]
        action = "correcting" if now - self._corrected < _REPORTED_FOR else "passing on"
        return [Finding("people", Level.OK, f"{self._settings.controller} is {action} the planner's commands")]

    def _age(self, now: float) -> float:
        return now - self._arrival + max(self._delay, 0.0)

    def _why_stale(self, now: float) -> str:
        timeout = self._settings.people_timeout
        if self._scene is None or self._scene.robot is None:
            return "none have come on `pedestrians`; start the tracker"
        if abs(self._delay) > timeout and now - self._arrival <= timeout:
            return f"`pedestrians` is stamped {-self._delay:+.1f} s from this clock; check the clocks and use_sim_time"
        if self._age(now) > timeout:
            return f"the last update is older than {timeout:g} s; check the tracker"
        if self._scene.lidar_age > timeout and self._scene.camera_age > timeout:
            return "neither the LiDAR nor the camera is reporting; check their drivers"
        return ""

    def _capped(self, command: Twist) -> Twist:
        cap = self._settings.stale_speed
        return command.scaled(cap / max(abs(command.velocity), cap)) if cap else REST

    def _correct(self, command: Floats, robot: RobotState, people: People, age: float) -> Floats:
        """The controllers deal in accelerations, so each speed stands for the acceleration that reaches it in time."""
        settings = self._settings
        kind, axes = _BASES[settings.base]
        base = kind(robot.position + age * robot.velocity, robot.velocity, np.array(robot.yaw + age * robot.yaw_rate))
        velocity = people.velocity.T
        others = Others(people.position.T + age * velocity, velocity, np.zeros_like(velocity))

        evasion = np.array([settings.evasion_speed, settings.evasion_speed, settings.evasion_yaw_rate])
        current = np.array([*base.to_body(robot.velocity), 0.0])
        period = np.array([settings.response_time, settings.response_time, 1.0])
        reference, low, high = (
            ((twist - current) / period)[axes]
            for twist in (command, np.minimum(command, -evasion), np.maximum(command, evasion))
        )
        control = safe_control(settings.controller, self._tuning, base, reference, others, (low, high))
        corrected = command.copy()
        corrected[axes] += (control - reference) * period[axes]
        # A sidestep on top of full speed must not make the robot faster than was asked.
        allowed = max(math.hypot(*command[:2]), settings.evasion_speed)
        if (speed := math.hypot(*corrected[:2])) > allowed:
            corrected[:2] *= allowed / speed
        return corrected
