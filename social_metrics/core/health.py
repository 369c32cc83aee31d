"""What a stage has to say about its own health."""

import enum
from dataclasses import dataclass


class Level(enum.IntEnum):
    """The levels of diagnostic_msgs, and one that only `check` gives."""

    UNCHECKED = -1
    OK = 0
    WARN = 1
    ERROR = 2


@dataclass(frozen=True)
class Finding:
    """One line of /diagnostics, or one warning of a command. Unless all is well, the text names the remedy."""

    name: str
    level: Level
    text: str
