"""Keeps the SDK's process alive.

A grab can block for good, and in pyzed 4 it stops every Python thread while it does: only another process can tell.
"""

import dataclasses
import json
import math
import subprocess
from multiprocessing import Pipe
from pathlib import Path

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.health import Finding, Level
from social_metrics.core.settings import Settings
from social_metrics.ros.support import zed_sdk

_STALE_AFTER = 1.0  # s without a new image
_OPENING_LIMIT = 1800.0  # s: the SDK optimises its models on first use
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 10.0  # s before another try
_IMPORT_LIMIT, _CLOSING_LIMIT = 60.0, 3.0  # s
_WARNING_HOLD = 2.0  # s
# This package's folder goes last on the path, so that another interpreter keeps its own numpy.
_BOOTSTRAP = f"import sys; sys.path.append(sys.argv[1]); from {zed_sdk.__name__} import main; main(*sys.argv[2:])"


class ZedWatchdog:
    """Raises `SocialMetricsError` at once if the SDK cannot be loaded. `now` is the time of a steady clock."""

    def __init__(self, settings: Settings, python: str, svo: str, now: float) -> None:
        if svo and not Path(svo).is_file():
            raise SocialMetricsError(f"{svo}: no such file; check the parameter 'svo'")
        self._python, self._restart_after = python, settings.camera.restart_after
        self._options = dataclasses.asdict(settings.camera) | {"svo": svo, "frame": settings.mountings.camera_frame}
        self._pause, self._failure = _FIRST_PAUSE, ""
        self._warning, self._warned_at = "", -math.inf
        self._launch(now)
        if self._pipe.poll(_IMPORT_LIMIT):
            self._receive(now)
        if self._state == zed_sdk.FAILED:
            self.close()
            raise SocialMetricsError(self._failure)

    @property
    def has_ended(self) -> bool:
        """The SVO file has been played."""
        return self._state == zed_sdk.ENDED

    def poll(self, now: float) -> list[bytes]:
        """The skeleton messages that have come. Never waits for the camera."""
        images = []
        while self._state not in (zed_sdk.FAILED, zed_sdk.ENDED) and self._pipe.poll():
            images += self._receive(now)
        limit = {zed_sdk.OPENING: _OPENING_LIMIT, zed_sdk.OPEN: self._restart_after}.get(self._state, math.inf)
        if now - self._since > limit:
            self._fail(now, "the camera is stale: it froze; check its cable if this recurs")
        if self._state == zed_sdk.FAILED and now - self._since > self._pause:
            self._process.kill()
            if self._process.poll() is not None:
                self._pause = min(2 * self._pause, _LONGEST_PAUSE)
                self._pipe.close()
                self._launch(now)
        return images

    def finding(self, now: float) -> Finding:
        if self._failure:
            return Finding("camera", Level.ERROR, f"{self._failure} (reopening it)")
        if self._state == zed_sdk.OPENING:
            return Finding("camera", Level.WARN, "opening the camera; wait, as the first time takes minutes")
        warning = f" ({self._warning})" if now - self._warned_at < _WARNING_HOLD else ""
        if self._state == zed_sdk.OPEN and now - self._since > _STALE_AFTER:
            text = f"the camera is stale{warning}: no new image for {now - self._since:.0f} s; check its cable"
            return Finding("camera", Level.ERROR, text)
        if warning:
            return Finding("camera", Level.WARN, f"the camera is degraded{warning}; check its lenses and cable")
        return Finding("camera", Level.OK, "ok")

    def close(self) -> None:
        self._pipe.close()
        try:
            self._process.wait(_CLOSING_LIMIT)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _launch(self, now: float) -> None:
        self._state, self._since = zed_sdk.OPENING, now
        self._pipe, far_end = Pipe(duplex=False)
        command = [
            self._python,
            "-c",
            _BOOTSTRAP,
            str(Path(zed_sdk.__file__).parents[3]),
            str(far_end.fileno()),
            json.dumps(self._options),
        ]
        with far_end:
            try:
                self._process = subprocess.Popen(command, pass_fds=[far_end.fileno()])
            except OSError as error:
                raise SocialMetricsError(f"{self._python}: {error.strerror}; check the parameter 'python'") from error

    def _receive(self, now: float) -> list[bytes]:
        try:
            data = self._pipe.recv_bytes()
        except (EOFError, OSError):
            self._fail(now, "the ZED SDK's process died; its last words are in this node's output")
            return []
        if not data.startswith(b"["):
            self._since, self._pause, self._failure = now, _FIRST_PAUSE, ""
            return [data]
        state, text = json.loads(data)
        if state == zed_sdk.FAILED:
            self._fail(now, text)
        elif state == zed_sdk.DEGRADED:
            self._warning, self._warned_at = text, now
        else:
            self._state, self._since = state, now
        return []

    def _fail(self, now: float, text: str) -> None:
        self._state, self._since, self._failure = zed_sdk.FAILED, now, text
