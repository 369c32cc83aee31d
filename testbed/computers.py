"""Two computers on one cable, as network namespaces that touch no real interface."""

import contextlib
import os
import shutil
import signal
import subprocess
import time

import pytest

_OWN_MEMORY = "mount -t tmpfs tmpfs /dev/shm && ip link set lo up && echo ready && cat"
_DDS_VARIABLES = ("ROS_LOCALHOST_ONLY", "ROS_AUTOMATIC", "ROS_STATIC", "ROS_DISCOVERY", "FASTRTPS", "FASTDDS", "SKIP_")


class Computer:
    """Its terminals have no DDS variable set."""

    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        command = ["unshare", "--net", "--mount", "sh", "-c", _OWN_MEMORY]
        holder = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        if not holder.stdout.readline():
            pytest.skip("network namespaces need root")
        self.pid = holder.pid
        self._enter = ["nsenter", f"--target={holder.pid}", "--net", "--mount", f"--wd={folder}"]

    def ip(self, arguments):
        subprocess.run([*self._enter, "ip", *arguments.split()], check=True)

    def start(self, name, *command, has_terminal=True, **variables):
        """In a process group of its own, as a shell would. The output goes to NAME.log."""
        plain = {key: value for key, value in os.environ.items() if not key.startswith(_DDS_VARIABLES)}
        environment = plain | {"ROS_HOME": str(self._folder)} | variables
        _, keys = (self._stack.enter_context(os.fdopen(end)) for end in os.openpty())
        with (self._folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen(
                [*self._enter, *command],
                stdin=keys if has_terminal else subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                start_new_session=True,
            )
        self._stack.callback(_interrupt, process)
        return process


@contextlib.contextmanager
def cabled(folder):
    """The first has the address 192.0.2.1."""
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        pytest.skip("network namespaces need util-linux and iproute2")
    with contextlib.ExitStack() as stack:
        first, second = Computer(folder, stack), Computer(folder, stack)
        first.ip(f"link add eth0 type veth peer name eth0 netns {second.pid}")
        for number, computer in enumerate((first, second), 1):
            computer.ip(f"address add 192.0.2.{number}/24 dev eth0")
            computer.ip("link set eth0 up")
            computer.ip("route add default dev eth0")
        yield first, second


def wait_for(condition, what, timeout=120):
    end = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < end, f"gave up waiting for {what}"
        time.sleep(0.1)


def _interrupt(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGINT)
    process.wait(60)
