"""Whether the base listens to the guard at all."""

from dataclasses import dataclass

from social_metrics.core.health import Finding, Level

# As ugv_sdk numbers them. A base that speaks the older CAN protocol reports its remote control as 0, not 3.
_STANDBY, _CAN, _UART, _REMOTE_CONTROL = range(4)
_NORMAL, _EMERGENCY_STOP = range(2)

_SWITCH = "switch it to command mode"
_DISOBEDIENCE = {
    # The driver asks the base to leave standby once, as it starts.
    _STANDBY: ("is in standby or obeys its remote control,", f"{_SWITCH}, and if that fails restart the base's driver"),
    _REMOTE_CONTROL: ("obeys its remote control", _SWITCH),
}


@dataclass(frozen=True)
class BaseStatus:
    """The two fields of scout_msgs/ScoutStatus that matter here."""

    control_mode: int
    vehicle_state: int

    @property
    def obeys_commands(self) -> bool:
        return self.control_mode in (_CAN, _UART)

    def finding(self) -> Finding:
        if not self.obeys_commands:
            mode, remedy = _DISOBEDIENCE.get(self.control_mode, (f"is in control mode {self.control_mode}", _SWITCH))
            text = f"THE GUARD IS NOT PROTECTING: the base {mode} and ignores every stop; {remedy}"
            return Finding("base", Level.ERROR, text)
        if self.vehicle_state == _EMERGENCY_STOP:
            return Finding("base", Level.WARN, "the base reports its own emergency stop; release it")
        if self.vehicle_state != _NORMAL:
            return Finding("base", Level.WARN, "the base reports a failure; see error_code in its status")
        return Finding("base", Level.OK, "the base obeys the guard")
