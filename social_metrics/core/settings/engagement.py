"""Settings of the engagement model. Its paper gives the structure and no constants, so most sources are ours."""

import math
from dataclasses import dataclass

from social_metrics.core.scene import ROBOT_ID
from social_metrics.core.settings.declaration import Section, SettingError, setting

_CHANNELS = "walking, body, gaze, touch, gesture, talking, bumping"


@dataclass(frozen=True)
class EngagementSettings(Section):
    """Effort, focus, groups, and the robot's goals."""

    objects: tuple[str, ...] = setting((), "", "Names of things that people may attend to, such as a poster")
    object_positions: tuple[float, ...] = setting((), "m", "x, y of each object in turn, in the frame of the tracks")

    preferences: tuple[float, ...] = setting(
        (4.0, 1.0, 1.0, 8.0, 4.0, 4.0, 12.0), "", f"Weight of each channel: {_CHANNELS}", length=7, low=0, high=100
    )
    ranges: tuple[float, ...] = setting(
        (4.0, 2.0, 2.0, 1.2, 5.0, 3.0, 1.2),
        "m",
        f"Distance at which each channel's effort has halved: {_CHANNELS}",
        length=7,
        low=0.1,
        high=100,
    )
    field_of_view: float = setting(3.316, "rad", "A person's field of view: 190 degrees", low=0.1, high=math.tau)
    self_effort_standing: float = setting(
        0.2, "", "What someone who stands receives from themselves; others must exceed it", low=0.001, high=100
    )
    self_effort_walking: float = setting(2.2, "", "The same for someone on their way", low=0.001, high=100)
    walking_speed: float = setting(0.5, "m/s", "The speed that divides standing from walking", low=0.05, high=2)
    loyalty: float = setting(1.3, "", "Preference for the present focus over any rival", low=1, high=10)
    dwell: float = setting(0.25, "s", "How long a rival must lead before the focus moves", low=0, high=10)

    stride: float = setting(0.6, "m", "From a standing person to the middle of the space they face", low=0, high=3)
    formation_reach: float = setting(
        1.0, "m", "Standing people are together if those middles are nearer than this", low=0.1, high=10
    )
    standing_reach: float = setting(
        1.2,
        "m",
        "Standing people of unknown facing are together if nearer than this",
        low=0.1,
        high=10,
        source="Hall's personal zone",
    )
    walking_reach: float = setting(1.6, "m", "Walkers are together if nearer than this", low=0.1, high=10)
    pace_time: float = setting(
        1.0, "s", "A difference in velocity counts as the distance it opens in this time", low=0, high=10
    )
    group_memory: float = setting(3.0, "s", "Time over which a pair's separation is averaged", low=0.01, high=60)
    r_space_width: float = setting(0.8, "m", "Width of the buffer around a group", low=0.05, high=5)

    goal: str = setting(
        "none", "", "The robot's goal until the planner gives one", choices=("none", "available", "avoid")
    )
    response_time: float = setting(
        1.0, "s", "How long someone must ask before an available robot attends", low=0, high=60
    )
    talking_distance: float = setting(
        1.2, "m", "Distance between centres at which to engage", low=0.5, high=5, source="Hall's social zone"
    )
    robot_channels: tuple[str, ...] = setting(
        ("gesture", "talking"),
        "",
        "The channels on which the robot can signal; a light counts as a gesture",
        choices=("gaze", "touch", "gesture", "talking"),
    )

    def check(self) -> None:
        if len(self.object_positions) != 2 * len(self.objects):
            raise SettingError(
                f"object_positions has {len(self.object_positions)} numbers, but must have {2 * len(self.objects)}: "
                "x and y for each name in engagement.objects"
            )
        if len({*self.objects, ROBOT_ID, ""}) != len(self.objects) + 2:
            raise SettingError(f"objects has a name that is empty, repeated or '{ROBOT_ID}'; give each its own")
