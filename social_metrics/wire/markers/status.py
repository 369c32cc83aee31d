"""The guard's fields and its reason, and the health of the sensors and the nodes."""

import math
import textwrap
from collections.abc import Sequence

from social_metrics.core.health import Finding, Level
from social_metrics.core.scene import ROBOT_ID
from social_metrics.wire.common import Message
from social_metrics.wire.markers.canvas import BLUE, GREY, INK, ORANGE, VERMILION, Canvas

_GUARD_COLOURS = {"idle": GREY, "clear": BLUE, "slow": ORANGE, "stop": VERMILION}
_LEVEL_WORDS = {Level.WARN: "WARNING", Level.ERROR: "ERROR"}
_SENSOR_SILENCE = 1.0  # s
_MOST_FINDINGS = 3
_LINE_LENGTH = 60


def draw_guard(canvas: Canvas, guard: Message, at: complex, turn: complex) -> None:
    """`at` and `turn` take the base's frame to the canvas's."""
    colour = _GUARD_COLOURS.get(guard.state, VERMILION)
    for flat, width in ((guard.slowing_field, 0.02), (guard.stop_field, 0.06)):
        outline = [at + turn * complex(x, y) for x, y in zip(flat[::2], flat[1::2], strict=False)]
        if outline:
            canvas.line("stop_field", [*outline, outline[0]], 0.04, colour, width)
    text = f"guard: {guard.state.upper()} {guard.reason.replace('_', ' ')}".strip()
    canvas.label("stop_field", ROBOT_ID, at, text if guard.protecting else f"{text} (NOT PROTECTING)", colour)


def draw_health(
    canvas: Canvas, at: complex, pedestrians: Message | None, guard: Message | None, findings: Sequence[Finding]
) -> None:
    """A line on the sensors, and above it the worst findings. Silence never looks like an empty room."""
    if pedestrians is None:
        words = ["NO TRACKS"]
    else:
        words = [_sensor("LiDAR", pedestrians.lidar_age), _sensor("camera", pedestrians.camera_age)]
    words.append("NO GUARD" if guard is None else _sensor("scanner", guard.scan_age))
    canvas.label(
        "health", ROBOT_ID, at, ", ".join(words), INK if all(word.endswith(" ok") for word in words) else VERMILION
    )
    worst = sorted(findings, key=lambda finding: (-finding.level, finding.name))
    lines = [
        (textwrap.shorten(f"{_LEVEL_WORDS[each.level]} {each.text}", _LINE_LENGTH, placeholder="..."), each.level)
        for each in worst[:_MOST_FINDINGS]
    ]
    if len(worst) > _MOST_FINDINGS:
        lines.append((f"and {len(worst) - _MOST_FINDINGS} more on /diagnostics", Level.WARN))
    for text, level in reversed(lines):
        canvas.label("health", ROBOT_ID, at, text, VERMILION if level == Level.ERROR else INK)


def _sensor(name: str, age: float) -> str:
    if age <= _SENSOR_SILENCE:
        return f"{name} ok"
    return f"{name} SILENT {age:.0f} s" if math.isfinite(age) else f"{name} ABSENT"
