"""The predicted closest encounter, who has resolved the conflict, and the forecast of comfort."""

import math

import numpy as np

from social_metrics.wire.common import Message
from social_metrics.wire.markers.canvas import BLUE, INK, ORANGE, VERMILION, Canvas, Colour

_HORIZON = 6.0  # s: an encounter further ahead is not drawn
_NEAR = 2.0  # m: nor is one that stays wider than this
# From no conflict to a collision. It darkens all the way, so it reads in grey too.
_POTENTIAL_COLOURS = np.array([(0.62, 0.78, 0.88), ORANGE, VERMILION, (0.4, 0.0, 0.2)])


def potential_colour(potential: float) -> Colour:
    stops = np.linspace(0, 1, len(_POTENTIAL_COLOURS))
    red, green, blue = (float(np.interp(potential, stops, channel)) for channel in _POTENTIAL_COLOURS.T)
    return red, green, blue


def draw_conflicts(canvas: Canvas, conflicts: Message, pedestrians: Message) -> None:
    people, robot = {person.id: person for person in pedestrians.pedestrians}, pedestrians.robot
    for row, name in enumerate(conflicts.ids):
        if name not in people:
            continue
        person, ttce = people[name], conflicts.ttce[row]
        if 0 < ttce <= _HORIZON and conflicts.pdce[row] <= _NEAR:
            _draw_closest_encounter(canvas, robot, person, ttce, conflicts.potential[row])
        shares = conflicts.responsibility_robot[row], conflicts.responsibility_human[row]
        if math.isfinite(sum(shares)):
            text = "resolved: robot {:.0%}, person {:.0%}".format(*shares)
            canvas.label("responsibility", name, complex(person.x, person.y), text)


def draw_comfort(canvas: Canvas, comfort: Message, pedestrians: Message) -> None:
    people, forecast = {person.id: person for person in pedestrians.pedestrians}, comfort.forecast
    for row, name in enumerate(comfort.ids):
        is_coming = 0 < comfort.time_to_pass[row] <= _HORIZON and forecast.min_distance[row] <= _NEAR
        if name not in people or not (is_coming or comfort.distance[row] <= _NEAR):
            continue
        at, verdict = complex(people[name].x, people[name].y), forecast.comfortable[row]
        if forecast.flags[row] & forecast.CONTACT:
            text, colour = "contact forecast", VERMILION
        elif math.isfinite(verdict):
            word, colour = ("comfortable", BLUE) if verdict else ("uncomfortable", VERMILION)
            text = f"{word}, E = {forecast.comfort_score[row]:g}"
        else:
            continue
        canvas.ring("comfort", at, 0.08, 0.42, colour, 0.05)
        canvas.label("comfort", name, at, text, colour)


def _draw_closest_encounter(canvas: Canvas, robot: Message, person: Message, ttce: float, potential: float) -> None:
    layer, colour, places = "closest_encounter", potential_colour(potential), []
    for agent in (robot, person):
        now = complex(agent.x, agent.y)
        places.append(now + ttce * complex(agent.vx, agent.vy))
        canvas.dashes(layer, now, places[-1], 0.07, colour, 0.04)
        canvas.ring(layer, places[-1], 0.07, 0.2, colour, 0.06)
    canvas.line(layer, places, 0.09, colour, 0.08)
    if potential > 0:
        canvas.text(layer, sum(places) / 2, 0.85, f"CP {potential:.2f} in {ttce:.1f} s", INK)
