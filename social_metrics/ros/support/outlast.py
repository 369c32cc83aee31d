"""`python -m social_metrics.ros.support.outlast LOCK COMMAND...` runs the base's driver, and ends it after the guard.

Ctrl-C reaches every process of the terminal at once, and the driver would end before the guard's last zeros came.
So it runs in a session of its own, and is interrupted only when nobody holds the lock file any more. The guard and
its backstop hold it for as long as they live.
"""

import contextlib
import fcntl
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from social_metrics.ros.support.start import ENDING

_POLL = 0.05  # s
_DRAINING = 0.3  # s for the driver to take what is in its queue
_PATIENCE = 12.0  # s, in which the driver's own launch kills a node that will not end


def holding(lock: str) -> list[str]:
    """The prefix for a command that must end first."""
    return ["flock", "--shared", "--no-fork", lock]


def outlasting(lock: str) -> list[str]:
    """The prefix for the command that must end last."""
    return [sys.executable, "-m", "social_metrics.ros.support.outlast", lock]


def outlast(lock: str, command: Sequence[str]) -> int:
    signals: list[int] = []
    for number in (*ENDING, signal.SIGQUIT):
        signal.signal(number, lambda received, _: signals.append(received))
    with Path(lock).open("a") as file:
        child = subprocess.Popen(command, start_new_session=True)
        while not signals and child.poll() is None:
            time.sleep(_POLL)
        if child.poll() is None:
            fcntl.flock(file, fcntl.LOCK_EX)
            time.sleep(_DRAINING)
            os.killpg(child.pid, signal.SIGINT)
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(_PATIENCE)
    # Nothing else can reach that session, and a driver left in it would go on obeying /cmd_vel.
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
    return child.wait()


if __name__ == "__main__":
    sys.exit(outlast(sys.argv[1], sys.argv[2:]))
