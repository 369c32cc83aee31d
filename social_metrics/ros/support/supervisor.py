"""Starts the nodes of a `Graph` without launch, which the ROS wheels lack."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from social_metrics.ros.support.graph import Graph, ros_arguments

_PATIENCE = 20.0  # s that a node gets to end by itself


class Supervisor:
    """Runs the nodes for the length of a `with` block. Each logs to `logs/NAME.log`; the monitor keeps the terminal."""

    def __init__(self, graph: Graph, logs: Path, program: Sequence[str] = ("-m", "social_metrics.ros")) -> None:
        self._graph = graph
        self._logs = logs
        self._program = program
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Supervisor":
        self._logs.mkdir(parents=True, exist_ok=True)
        for process in self._graph.processes:
            self.start(process.executable)
        return self

    def __exit__(self, *failure: object) -> None:
        for child in self.running.values():
            child.send_signal(signal.SIGINT)
        for child in self.running.values():
            try:
                child.wait(_PATIENCE)
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()

    def start(self, name: str) -> None:
        process = next(process for process in self._graph.processes if process.executable == name)
        arguments = ros_arguments(self._graph.namespace, process.remaps, process.parameters)
        with self.log(name).open("ab") as log:
            self.running[name] = subprocess.Popen(
                [sys.executable, *self._program, name, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=None if name == "monitor" else log,
                stderr=log,
                env={**os.environ, **self._graph.environment_of(process), "ROS_LOG_DIR": str(self._logs / "ros")},
            )

    def log(self, name: str) -> Path:
        return self._logs / f"{name}.log"

    def ended(self) -> dict[str, int]:
        """The exit status of each node that has ended."""
        return {name: status for name, child in self.running.items() if (status := child.poll()) is not None}

    def wait(self, timeout: float) -> dict[str, int]:
        """As `ended`, once a node has ended or that many seconds have passed."""
        give_up = time.monotonic() + timeout
        while not self.ended() and time.monotonic() < give_up:
            time.sleep(0.2)
        return self.ended()
