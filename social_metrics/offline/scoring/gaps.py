"""Stretches of a recording in which something may have happened unseen."""

import math

import numpy as np

from social_metrics.offline.inputs import Recording

_LEAST_GAP = 1.0  # s; the tracker bridges less
_LONGEST_USUAL_STEP = 1.5  # s
_GAP_IN_STEPS = 4  # for tracks that are sampled slowly throughout


def gaps_in(recording: Recording) -> list[str]:
    """A line for the robot's track, and for each sensor, that has gaps."""
    robot, gaps = recording.trajectories.robot, []
    if robot is None or len(robot.t) < 2:
        return []
    steps, start = np.diff(robot.t), robot.t[0]
    usual = float(np.median(steps))
    if usual > _LONGEST_USUAL_STEP:
        gaps.append(f"the robot is sampled only every {usual:.3g} s, too seldom to follow a pass; is t in seconds?")
    limit = max(_LEAST_GAP, _GAP_IN_STEPS * usual)
    if count := int((steps > limit).sum()):
        longest = f"{steps.max():.1f} s from {robot.t[steps.argmax()] - start:.1f} s on"
        gaps.append(f"the robot's track has a gap of {longest}" + (f", and {count - 1} more" if count > 1 else ""))
    for sensor, field in (("3D LiDAR", "lidar_age"), ("camera", "camera_age")):
        ages = [(age, scene.t) for scene in recording.tracked or () if math.isfinite(age := getattr(scene, field))]
        age, t = max(ages, default=(0.0, 0.0))
        if age > limit:
            gaps.append(f"the {sensor} was silent for {age:.1f} s from {max(0, t - age - start):.1f} s on")
    return gaps
