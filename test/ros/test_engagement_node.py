import itertools

from social_metrics.engagement.focus import State
from social_metrics.engagement.goals import GoalKind
from social_metrics.engagement.signals import Channel
from social_metrics.wire.engagement import ENGAGEMENT, GOAL, SIGNAL
from social_metrics.wire.scene import PEDESTRIANS, encode_scene
from testbed.company import PARKED, Someone, ring, scene


def test_a_planner_answers_a_request_through_the_topics(live):
    live.start("engagement", {"engagement.objects": ["poster"], "engagement.object_positions": [0.0, 9.0]})
    results = live.collect(ENGAGEMENT, "engagement")
    tracks, goals = live.output(PEDESTRIANS, "pedestrians"), live.output(GOAL, "engagement_goal")
    signals, steps = live.output(SIGNAL, "signals"), itertools.count()

    def until(condition, what):
        def send():
            tracks.publish(encode_scene(scene(next(steps) / 10, PARKED, visitor=Someone(1.5, 0), **ring("ab", 5j))))

        live.wait(lambda: results and condition(results[-1]), what, meanwhile=send)
        return results[-1]

    result = until(lambda result: result.entities[0].state == State.REQUESTED, "the request")
    assert [entity.id for entity in result.entities] == ["robot", "visitor", "a", "b", "poster"]
    assert [list(group.members) for group in result.groups] == [["a", "b"]]

    goals.publish({"kind": 99})
    until(lambda _: live.status("99 is not a valid GoalKind"), "the complaint")
    goals.publish({"kind": GoalKind.ENGAGE, "target": "visitor"})
    result = until(lambda result: result.entities[1].state_to_robot == State.ENGAGED, "the engagement")
    assert (result.advice.focus, result.advice.reached) == ("visitor", False)
    assert [(each.observer, each.kind) for each in result.miscommunications] == [("visitor", 1)]

    assert result.advice.channel == Channel.GESTURE
    signal = {"sender": "robot", "target": "visitor", "contribution": 1, "duration": 1}
    signals.publish(signal | {"channel": result.advice.channel, "magnitude": result.advice.magnitude})
    assert not until(lambda result: result.advice.reached, "the goal").miscommunications
