"""Focus, states, objects, the groups' spaces, and the advised pose."""

from social_metrics.engagement.entities import Kind
from social_metrics.engagement.focus import State
from social_metrics.engagement.quality import Fault
from social_metrics.wire.common import Message
from social_metrics.wire.markers.canvas import BLUE, GREEN, GREY, ORANGE, PURPLE, Canvas, Colour, heading
from social_metrics.wire.markers.tracks import HEAD_HEIGHT

_STATE_COLOURS = {State.REQUESTED: PURPLE, State.BUILDUP: ORANGE, State.ENGAGED: GREEN}
_EYE_HEIGHTS = {Kind.PERSON: HEAD_HEIGHT, Kind.ROBOT: 0.45, Kind.OBJECT: 1.5}
_GAP = 0.2  # m between a focus arrow and its two ends


def draw_engagement(canvas: Canvas, engagement: Message) -> None:
    places = {entity.id: complex(entity.x, entity.y) for entity in engagement.entities}
    heights = {entity.id: _EYE_HEIGHTS[entity.kind] for entity in engagement.entities}
    faults = {each.other: Fault(each.kind) for each in engagement.miscommunications if each.kind != Fault.MISREAD}
    for entity in engagement.entities:
        at, height, state = places[entity.id], heights[entity.id], State(entity.state)
        if entity.kind == Kind.OBJECT:
            canvas.box("objects", at, 0.0, (0.3, 0.3, height), GREY)
            canvas.label("objects", entity.id, at, entity.id)
        if state >= State.BUILDUP:
            way = places[entity.focus] - at
            gap = _GAP * way / max(abs(way), _GAP)
            canvas.arrow(
                "focus", at + gap, at + way - gap, height, _STATE_COLOURS[state], 0.04, heights[entity.focus] - height
            )
        elif entity.kind == Kind.PERSON:
            canvas.arrow("focus", at, at + 0.4 * heading(entity.facing), height, GREY, 0.045)
        # In a group the arrows say enough, and words would pile up.
        if state != State.PASSIVE and (not entity.group or entity.state_to_robot or entity.kind == Kind.ROBOT):
            text = state.name.lower() + (f" ({faults[entity.id].name.lower()})" if entity.id in faults else "")
            canvas.label("states", entity.id, at, text, _STATE_COLOURS[state])
    for group in engagement.groups:
        _draw_group(canvas, group)
    advice = engagement.advice
    _draw_pose(canvas, "advice", complex(advice.x, advice.y), advice.yaw, BLUE)


def _draw_group(canvas: Canvas, group: Message) -> None:
    centre = complex(group.x, group.y)
    for level, radius in enumerate((group.r_radius, group.p_radius, group.o_radius)):
        canvas.disc("groups", centre, 0.012 * level, radius, PURPLE, 0.18 + 0.14 * level)
    canvas.text("groups", centre - 1j * (group.p_radius + group.r_radius) / 2, 0.15, f"group {group.id}")
    _draw_pose(canvas, "groups", complex(group.join_x, group.join_y), group.join_yaw, PURPLE)


def _draw_pose(canvas: Canvas, layer: str, at: complex, yaw: float, colour: Colour) -> None:
    canvas.ring(layer, at, 0.07, 0.18, colour, 0.03)
    canvas.arrow(layer, at, at + 0.4 * heading(yaw), 0.07, colour, 0.04)
