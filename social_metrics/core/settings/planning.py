"""Settings of the advisor and of legibility."""

from dataclasses import dataclass

from social_metrics.core.settings.declaration import Section, setting

OBSERVERS = ("geodesic", "straight")
_BENCH = "Kazmi's legibility benchmark"


@dataclass(frozen=True)
class AdvisorSettings(Section):
    """Path scores, the cost map and the speed limit."""

    stale_after: float = setting(0.5, "s", "The age from which people are too old to plan with", low=0.05, high=10)
    collision_weight: float = setting(1.0, "", "Weight of collision_cost in a path's cost", low=0, high=1000)
    intensity_weight: float = setting(1.0, "1/s", "Weight of conflict intensity in a path's cost", low=0, high=1000)
    discomfort_weight: float = setting(1.0, "", "Weight of discomfort_cost in a path's cost", low=0, high=1000)
    group_weight: float = setting(2.0, "1/s", "Weight of group_cost in a path's cost", low=0, high=1000)
    legibility_weight: float = setting(1.0, "", "Weight of 1 - legibility in a path's cost", low=0, high=1000)
    costmap_size: float = setting(16.0, "m", "Side of the square cost map around the robot", low=2, high=50)
    costmap_resolution: float = setting(0.1, "m", "Side of a cell of the cost map", low=0.05, high=0.5)
    costmap_horizon: float = setting(2.0, "s", "How far ahead the cost map marks people's spaces", low=0, high=5)
    personal_space: float = setting(
        1.5, "m", "The distance from a person at which the cost map falls to 0", low=0.5, high=5, source="comfort study"
    )
    speed_horizon: float = setting(1.0, "s", "How far ahead the speed limit keeps PTTC comfortable", low=0, high=5)
    min_speed_limit: float = setting(
        0.1, "m/s", "The lowest speed limit; Nav2 reads 0 as no limit", low=0.01, high=1, source="nav2_msgs"
    )
    max_speed_limit: float = setting(
        1.4,
        "m/s",
        "The highest speed limit. Keep it at Nav2's top speed: its controllers speed up to a limit above that",
        low=0.01,
        high=10,
        source="comfort study",
    )
    stale_speed_limit: float = setting(0.5, "m/s", "The speed limit while people are stale", low=0.01, high=10)


@dataclass(frozen=True)
class LegibilitySettings(Section):
    """The world and the observer of legibility."""

    world: str = setting("", "", "A world's YAML file, in the frame of the tracks; empty leaves legibility out")
    observer: str = setting(
        "geodesic", "", "Whether the observer reckons around obstacles or in straight lines", choices=OBSERVERS
    )
    rationality: float = setting(
        1.0, "1/m", "Beta: how sharply a detour counts against a goal", low=0.001, high=100, source=_BENCH
    )
    step: float = setting(
        0.05, "m", "The longest step of arc between samples of belief", low=0.001, high=10, source=_BENCH
    )
    confidence: float = setting(0.8, "", "The belief that counts as confident", low=0, high=1, source=_BENCH)
    speed: float = setting(1.0, "m/s", "The speed that gives times to a path without any", low=0.01, high=10)
    trust_region: float = setting(
        1.5, "", "The cost ratio beyond which the observer is not trusted to stand for people", low=1, high=100
    )
    end_tolerance: float = setting(0.01, "m", "How near a planned path must come to start and goal", low=0, high=5)
    arrival_radius: float = setting(0.3, "m", "How near a driven path must come to the goal", low=0.01, high=5)
