"""Whether the base listens to the guard at all."""

from dataclasses import dataclass

from social_metrics.core.health import Finding, Level

_STANDBY, _CAN, _UART, _REMOTE_CONTROL = range(4)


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
            modes = {_STANDBY: "is in standby", _REMOTE_CONTROL: "obeys its remote control"}
            mode = modes.get(self.control_mode, f"is in control mode {self.control_mode}")
            text = f"THE GUARD IS NOT PROTECTING: the base {mode} and ignores every stop; switch it to command mode"
            return Finding("base", Level.ERROR, text)
        if self.vehicle_state:
            return Finding("base", Level.WARN, "the base reports its own emergency stop or a failure; look at the base")
        return Finding("base", Level.OK, "the base obeys the guard")
