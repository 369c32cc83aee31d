"""Settings of the guard."""

from dataclasses import dataclass

from social_metrics.core.settings.declaration import Section, SettingError, setting

_ASSUMED = "assumed until `calibrate braking` has written it"


@dataclass(frozen=True)
class GuardSettings(Section):
    """The protective stop between the planner and the base."""

    delay: float = setting(0.2, "s", "From a zero command to the start of braking", low=0, high=2, source=_ASSUMED)
    deceleration: float = setting(1.5, "m/s^2", "Braking along x", low=0.1, high=15, source=_ASSUMED)
    sideways_deceleration: float = setting(1.0, "m/s^2", "Braking along y", low=0.1, high=15, source=_ASSUMED)
    yaw_deceleration: float = setting(2.0, "rad/s^2", "Braking of a turn", low=0.1, high=50)
    calibrated_speed: float = setting(
        0.0, "m/s", "The highest speed along x from which braking was measured; 0 if none", low=0, high=10
    )
    calibrated_sideways_speed: float = setting(0.0, "m/s", "The same along y", low=0, high=10)
    cautious_speed: float = setting(1.0, "m/s", "The speed cap until braking is calibrated", low=0.05, high=1.5)
    max_yaw_rate: float = setting(2.0, "rad/s", "Faster turns are scaled down", low=0.05, high=10)

    margin: float = setting(0.05, "m", "Added around the footprint in the stop field", low=0.01, high=1)
    passing_margin: float = setting(
        0.15,
        "m",
        "Added around the footprint in the slowing field; anything nearer is passed at a creep",
        low=0,
        high=2,
    )
    creep_speed: float = setting(0.3, "m/s", "Speed in tight places and into unseen sectors", low=0.02, high=0.5)
    walker_speed: float = setting(
        1.6, "m/s", "How fast a person may walk toward the robot", low=0, high=5, source="ISO 13855's walking speed"
    )
    people_keep_their_line: bool = setting(
        False, "", "Everyone near has agreed to hold their course, so make no allowance for a sudden sidestep"
    )
    masked_degrees: tuple[float, ...] = setting(
        (),
        "degrees",
        "Sectors to ignore: pairs of bearings from the scanner, anticlockwise from the first to the second, 0 ahead",
        low=-360,
        high=360,
    )
    unanswered_degrees: float = setting(
        30.0,
        "degrees",
        "Up to this width, failed beams beside a far return mean that nothing is in range",
        low=0,
        high=360,
    )
    dropout_degrees: float = setting(
        20.0,
        "degrees",
        "A wider sector that swallows walls or gives them up has failed; from half this width it slows the robot",
        low=5,
        high=360,
    )

    scan_timeout: float = setting(
        0.32, "s", "A longer gap between scans, or delay of one, is a fault", low=0.02, high=2
    )
    odometry_timeout: float = setting(0.32, "s", "The same for odometry", low=0.02, high=2)
    command_timeout: float = setting(0.3, "s", "A command is passed on for this long", low=0.02, high=2)
    backstop_timeout: float = setting(
        0.2, "s", "When the guard is silent for this long, the backstop sends zeros", low=0.06, high=2
    )

    clear_interval: float = setting(0.5, "s", "How long all must be clear before a stop ends", low=0.1, high=30)
    ramp: float = setting(1.5, "m/s^2", "How fast the speed may rise after a stop or a slowing", low=0.05, high=10)
    latch: bool = setting(False, "", "Hold each stop, and each start of the node, until `guard/reset` is called")
    stamped_input: bool = setting(False, "", "`cmd_vel_in` is a TwistStamped, not a Twist")
    stamped_output: bool = setting(False, "", "`cmd_vel_out` is a TwistStamped, not a Twist")

    def check(self) -> None:
        if len(self.masked_degrees) % 2:
            raise SettingError("masked_degrees has an odd number of items; give pairs, such as [170, -170]")
        if self.passing_margin < self.margin:
            raise SettingError(f"passing_margin is less than margin ({self.margin:g} m); make it at least as large")
