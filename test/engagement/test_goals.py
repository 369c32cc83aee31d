import cmath
import math

import numpy as np
import pytest

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.scene import RobotState
from social_metrics.engagement.advice import advise
from social_metrics.engagement.focus import State
from social_metrics.engagement.goals import Goal, GoalKind
from social_metrics.engagement.signals import Channel, Signal
from testbed.company import PARKED, Room, Someone, ring, scene

VISITOR = Someone(1.5, 0)


def turn(room, start, end, rate, **people):
    for yaw in np.linspace(start, end, round(10 * abs(end - start) / rate)):
        room.run(0.1, RobotState.at_rest(yaw=yaw), **people)
        yield room.focus("robot")


def test_without_a_goal_a_parked_robot_is_only_requested():
    room = Room()
    room.run(5, PARKED, a=VISITOR)
    assert (room.state("a", "robot"), room.state("robot", "a")) == (State.BUILDUP, State.REQUESTED)


@pytest.mark.parametrize("rate", [0.25, 1.0, 3.0])
def test_without_a_goal_turning_to_someone_is_attending_until_it_turns_away(rate):
    room = Room()
    list(turn(room, 1.5, 0, rate, a=VISITOR))
    room.run(10, PARKED, a=VISITOR)
    assert room.state("a", "robot") == State.ENGAGED and not room.faults()
    list(turn(room, 0, 1.5, rate, a=VISITOR))
    assert room.state("a", "robot") == State.BUILDUP


def test_sweeping_past_someone_is_not_attending():
    assert set(turn(Room(), 1.5, -1.5, 0.8, a=VISITOR)) == {"robot"}


def test_without_a_goal_addressing_someone_is_attending():
    room = Room()
    room.stage.signal(Signal("robot", Channel.TALKING, "a"))
    room.run(3, PARKED, a=VISITOR)
    assert room.state("a", "robot") == State.ENGAGED


def test_an_available_robot_serves_people_in_turn():
    room, second = Room(goal="available"), Someone(1.5j, 0)
    room.run(0.8, PARKED, a=VISITOR)
    assert room.state("robot", "a") == State.REQUESTED
    room.run(3, PARKED, b=second._replace(at=-1.5j), a=VISITOR)
    assert (room.state("robot", "a"), room.state("robot", "b")) == (State.ENGAGED, State.REQUESTED)
    room.run(0.2, PARKED, b=second._replace(at=-1.5j))
    assert room.state("robot", "b") == State.ENGAGED


def test_an_available_robot_on_its_way_answers_a_wave_and_not_a_stare():
    room, driving = Room(goal="available"), RobotState(np.zeros(2), 0.0, np.array([1.4, 0]), 0.0)
    room.run(3, driving, a=VISITOR)
    assert room.state("robot", "a") == State.REQUESTED
    room.run(0.3, driving, a=VISITOR._replace(hand=True))
    assert room.state("robot", "a") == State.ENGAGED


def follow(room, advice, share=1.0, **people):
    if advice.magnitude:
        room.stage.signal(Signal("robot", advice.channel, "a", share * advice.magnitude, duration=5))
    return room.run(2, RobotState.at_rest(*advice.pose), **people)


def test_to_engage_someone_idle_it_is_enough_to_come_into_view():
    room, person = Room(), Someone(4, 5)
    room.stage.set_goal(Goal(GoalKind.ENGAGE, "a"))
    advice = advise(room.run(1, PARKED, a=person))
    assert not advice.reached and advice.magnitude == 0
    assert advice.pose[:2] == pytest.approx((5.2, 0), abs=0.01) and abs(advice.pose[2]) == pytest.approx(math.pi)
    follow(room, advice, a=person)
    assert room.state("robot", "a") == State.ENGAGED


@pytest.mark.parametrize(("share", "state"), [(1.0, State.ENGAGED), (0.5, State.BUILDUP)])
def test_the_advised_effort_wins_someone_from_a_talk_and_half_of_it_does_not(share, state):
    room, pair = Room(), ring("ab", 4, 0.6)
    room.stage.set_goal(Goal(GoalKind.ENGAGE, "a"))
    advice = advise(room.run(1, PARKED, **pair))
    assert advice.pose[:2] == pytest.approx(room.now.groups[0].join_pose[:2])
    assert advice.channel in (Channel.GESTURE, Channel.TALKING) and 0 < advice.magnitude < 1
    now = follow(room, advice, share, **pair)
    assert room.state("robot", "a") == state
    assert advise(now).reached == (state == State.ENGAGED)
    assert advise(now).magnitude > 0  # keeping them takes effort too


def test_advice_says_when_nothing_would_do():
    room = Room(robot_channels=["talking"])
    room.stage.set_goal(Goal(GoalKind.ENGAGE, "a"))
    room.stage.signal(Signal("", Channel.TALKING, magnitude=50, duration=5))
    advice = advise(room.run(1, PARKED, **ring("ab", 4, 0.6)))
    assert math.isnan(advice.magnitude) and "no signal" in advice.reason


@pytest.mark.parametrize("goal", [Goal(GoalKind.DISENGAGE), Goal(GoalKind.AVOID), Goal(GoalKind.AVOID, "a")])
def test_the_advised_retreat_ends_an_engagement(goal):
    room = Room(goal="available")
    room.run(2, PARKED, a=VISITOR)
    room.stage.set_goal(goal)
    advice = advise(room.run(0.1, PARKED, a=VISITOR))
    assert room.state("robot", "a") == State.REQUESTED and not advice.reached
    assert advice.pose[2] == pytest.approx(cmath.phase(complex(*advice.pose[:2]) - VISITOR.at))
    assert advise(follow(room, advice, a=VISITOR)).reached
    assert room.state("robot", "a") == State.PASSIVE


def test_a_target_who_is_not_there_is_reported():
    room = Room()
    room.stage.set_goal(Goal(GoalKind.ENGAGE, "7"))
    advice = advise(room.run(0.1, PARKED, a=VISITOR))
    assert (advice.reached, advice.reason, room.focus("robot")) == (False, "'7' is not tracked", "robot")
    assert "'7'" in room.stage.findings()[0].text


def test_a_goal_does_not_pass_to_whoever_gets_the_id_in_the_next_run():
    room = Room()
    room.stage.set_goal(Goal(GoalKind.ENGAGE, "a"))
    room.run(1, PARKED, a=VISITOR)
    assert room.stage.step(scene(200, PARKED, "next", a=VISITOR)).focus_ids[0] == "robot"


def test_engaging_needs_a_target():
    with pytest.raises(SocialMetricsError, match="give a person's id"):
        Goal(GoalKind.ENGAGE)
