"""What the guard decides, and the reasons that it gives."""

from typing import NamedTuple

from social_metrics.safety.guard.kinematics import Twist

CYCLE = 0.02  # s between decisions: the Scout's SDK asks for commands at 50 Hz

IDLE, CLEAR, SLOW, STOP = "idle", "clear", "slow", "stop"

# The reasons are part of the interface. Those of the first table also raise the lock.
_SENSOR_FAULTS = {
    "starting": "waiting for the first scan, odometry and mounting",
    "no_scan": "no scan has come; start the scanner's driver, or correct the scan topic",
    "scan_stale": "scans have ceased or come late; check the scanner's cable, driver and clock",
    "scan_frozen": "the scanner repeats one scan; restart its driver",
    "scan_blind": "the scanner sees next to nothing; uncover it, or give it something within its range",
    "scan_malformed": "a scan cannot be used; check the scanner's driver and filters",
    "scan_obstructed": "the beams ahead have failed; uncover the scanner, or if the way is open call guard/reset",
    "scan_misaligned": "the scans move another way than odometry; correct mountings.scanner, then call guard/reset",
    "no_odometry": "no odometry has come; start the base's driver, or correct the odometry topic",
    "odometry_stale": "odometry has ceased, repeats one stamp or comes late; check the base's driver and clock",
    "odometry_malformed": "odometry cannot be used; check the base's driver",
    "odometry_frozen": "odometry repeats one twist, whatever the robot does; check the base's link and e-stop",
    "odometry_inconsistent": "odometry's twist does not fit its pose; make the driver give it along the robot's axes",
    "no_mounting": "the scanner's pose on the base is unknown; set mountings.scanner",
    "time_jump": "time has jumped; unless a bag has looped, check the clock's synchronisation",
    "guard_stalled": "the guard missed its cycle; take load off this computer",
    "guard_error": "the guard has met an error; see its log",
    "guard_down": "the guard has ended, hangs or has not started, so zeros are sent for it; see its log",
}
_OTHERS = {
    "": "the command passes unchanged",
    "no_command": "no command has come lately",
    "bad_command": "the command is not finite or is absurdly large; check the planner",
    "obstacle": "something is in the stop field, or walks toward the robot nearby",
    "too_close": "something is too close for the scanner to measure; if it is the robot, set guard.masked_degrees",
    "latched": "the stop is latched; check that the way is clear, then call the service guard/reset",
    "obstacle_ahead": "something is in the slowing field",
    "person_approaching": "someone is predicted to walk into the robot's path",
    "person_beside": "something beside the path could be a person, who could step into it",
    "unseen_sector": "the scanner cannot see where the robot is asked to go",
    "scan_range": "the scanner's range is too short, or its beams lie too far apart, for this speed",
    "speed_cap": "the command is above the speed cap",
    "ramp": "the speed rises gradually after a stop or a slowing",
}
TEXTS = _SENSOR_FAULTS | _OTHERS


def is_fault(reason: str) -> bool:
    """Whether the reason lies in the guard's inputs or in the guard, and not in the robot's surroundings."""
    return reason in _SENSOR_FAULTS or reason == "bad_command"


class Cause(NamedTuple):
    """A reason, with particulars that replace its usual text."""

    reason: str
    particulars: str = ""


class Decision(NamedTuple):
    """One control cycle's outcome. `command` goes to the base."""

    state: str
    cause: Cause
    command: Twist
    is_latched: bool = False

    @property
    def reason(self) -> str:
        return self.cause.reason

    @property
    def text(self) -> str:
        return self.cause.particulars or TEXTS[self.reason]

    @property
    def is_fault(self) -> bool:
        return is_fault(self.reason)

    @property
    def locks(self) -> bool:
        """A lock cuts the commands off, so it is raised only where no command could end the stop."""
        return self.is_latched or self.reason in _SENSOR_FAULTS
