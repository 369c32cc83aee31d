"""Settings of the safe filter."""

from dataclasses import dataclass

from social_metrics.core.settings.declaration import Section, setting


def _tuning(default: tuple[float, ...], unit: str, names: str) -> tuple[float, ...]:
    return setting(default, unit, f"{names} of this controller; d_min is between centres", length=3, low=0.01, high=100)


@dataclass(frozen=True)
class SafeFilterSettings(Section):
    """The optional filter between the planner and the guard."""

    controller: str = setting(
        "barrier_function",
        "",
        "The control law; the setting of the same name tunes it",
        choices=("potential_field", "sliding_mode", "safe_set", "barrier_function", "sublevel_safe_set"),
    )
    base: str = setting(
        "mecanum", "", "Whether the base can move sideways (mecanum) or cannot", choices=("mecanum", "unicycle")
    )
    potential_field: tuple[float, ...] = _tuning((1.0, 4.0, 3.0), "m, m s, 1/s^3", "d_min, k and c")
    sliding_mode: tuple[float, ...] = _tuning((1.0, 4.0, 5.0), "m, m s, 1/s^3", "d_min, k and c")
    safe_set: tuple[float, ...] = _tuning((1.0, 4.0, 5.0), "m, m s, m^2/s", "d_min, k and eta")
    barrier_function: tuple[float, ...] = _tuning((1.0, 1.0, 2.0), "m, s, 1/s", "d_min, T and gamma")
    sublevel_safe_set: tuple[float, ...] = _tuning((1.0, 1.5, 2.0), "m, m s, 1/s", "d_min, k and gamma")
    response_time: float = setting(
        0.3,
        "s",
        "How long the base is given to reach a commanded speed, the tracker's delay included",
        low=0.05,
        high=2,
    )
    evasion_speed: float = setting(
        0.5, "m/s", "The most speed along an axis that the filter may use unasked; 0 only slows", low=0, high=3
    )
    evasion_yaw_rate: float = setting(0.5, "rad/s", "The fastest turn that the filter may make unasked", low=0, high=3)
    people_timeout: float = setting(0.5, "s", "People older than this are stale", low=0.05, high=5)
    stale_speed: float = setting(0.0, "m/s", "The speed cap while people are stale; 0 stops the robot", low=0, high=10)
