"""All layers in one MarkerArray."""

from collections.abc import Mapping

from social_metrics.core.health import Finding, Level
from social_metrics.core.settings import Settings
from social_metrics.wire.common import Fields, Message
from social_metrics.wire.markers.canvas import Canvas, heading
from social_metrics.wire.markers.engagement import draw_engagement
from social_metrics.wire.markers.metrics import draw_comfort, draw_conflicts
from social_metrics.wire.markers.status import draw_guard, draw_guard_tracks, draw_health
from social_metrics.wire.markers.tracks import draw_people, draw_robot

MARKERS = "visualization_msgs/msg/MarkerArray"


def encode_overlay(latest: Mapping[str, Message], findings: list[Finding], settings: Settings) -> Fields:
    """From the fresh messages by topic: any of pedestrians, conflicts, comfort, engagement, guard and guard/tracks."""
    pedestrians, guard = latest.get("pedestrians"), latest.get("guard")
    if pedestrians is None:
        canvas, at, turn = Canvas(settings.robot.base_frame), 0j, 1 + 0j
    else:
        robot = pedestrians.robot
        canvas, at, turn = Canvas(pedestrians.header.frame_id), complex(robot.x, robot.y), heading(robot.yaw)
        draw_robot(canvas, robot, settings.robot)
        draw_people(canvas, pedestrians)
        of_this_run = {
            topic: each for topic, each in latest.items() if getattr(each, "run_id", None) == pedestrians.run_id
        }
        if "conflicts" in of_this_run:
            draw_conflicts(canvas, latest["conflicts"], pedestrians)
        if "comfort" in of_this_run:
            draw_comfort(canvas, latest["comfort"], pedestrians)
        if "engagement" in of_this_run:
            draw_engagement(canvas, latest["engagement"])
    if guard is not None:
        draw_guard(canvas, guard, at, turn)
    if "guard/tracks" in latest:
        draw_guard_tracks(canvas, latest["guard/tracks"], at, turn)
    draw_health(canvas, at, pedestrians, guard, findings)
    return canvas.fields()


def decode_problems(diagnostics: Message) -> dict[str, Finding | None]:
    """Each status of a DiagnosticArray by name; None for one that is well."""
    problems: dict[str, Finding | None] = {}
    for status in diagnostics.status:
        # rclpy gives a byte as bytes, and bag readers as a number. STALE counts as an error.
        level = min(status.level[0] if isinstance(status.level, bytes) else status.level, Level.ERROR)
        problems[status.name] = Finding(status.name, Level(level), status.message) if level > 0 else None
    return problems
