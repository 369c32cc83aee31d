import numpy as np
import pytest

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.settings import Settings
from social_metrics.engagement.focus import State
from social_metrics.engagement.goals import Goal, GoalKind
from social_metrics.engagement.signals import Channel, Signal
from testbed.company import PARKED, Room, Someone, ring

A, B = Someone(0, 2), Someone(2, 0)


def received(room, channel):
    return room.now.effort.on(channel)[room.row("a"), room.row("b")]


def test_effort_is_the_product_of_its_five_factors():
    room = Room()
    room.stage.signal(Signal("", Channel.TALKING, magnitude=1.5))
    room.stage.signal(Signal("b", Channel.TALKING, "a", magnitude=2.0, contribution=0.5))
    room.run(0.5, a=A, b=B)
    assert received(room, Channel.TALKING) == pytest.approx(1 / 2.5 * 2.0 * 0.5 * 1 / (1 + (2 / 3) ** 2) * 4.0)
    assert [received(room, Channel.BODY), received(room, Channel.GAZE)] == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("channel", "b", "signalled"),
    [
        (Channel.WALKING, Someone(2, velocity=1j), False),
        (Channel.GESTURE, B._replace(hand=True), False),
        (Channel.BUMPING, Someone(0.3), False),
        (Channel.TOUCH, Someone(0.8), True),
        (Channel.TALKING, B, True),
    ],
)
def test_a_channel_is_silent_until_it_is_used(channel, b, signalled):
    room = Room()
    room.run(a=A, b=B)
    assert received(room, channel) == 0
    if signalled:
        room.stage.signal(Signal("b", channel, "a"))
    room.run(0.2, a=A, b=b)
    assert received(room, channel) > 0


def test_a_touch_cannot_reach_across_a_room():
    room = Room()
    room.stage.signal(Signal("b", Channel.TOUCH, "a"))
    room.run(0.2, a=A, b=B)
    assert received(room, Channel.TOUCH) == 0


def test_a_wave_from_behind_goes_unnoticed_and_a_call_does_not():
    room = Room()
    people = {"a": Someone(0, -1), "b": B._replace(hand=True)}
    room.run(**people)
    assert room.faults() == {("a", "b", "UNNOTICED")}
    fault = room.now.miscommunications[0]
    assert (fault.subjective_state, fault.objective_state) == (State.PASSIVE, State.REQUESTED)
    assert room.now.politeness.spent[1] == 0 < room.now.politeness.needed[1]

    room.stage.signal(Signal("b", Channel.TALKING, "a", duration=2))
    room.run(**people)
    assert room.state("a", "b") == State.ENGAGED
    assert room.faults() == {("b", "a", "UNREVEALED")}  # until a turns round
    room.run(a=A, b=B)
    assert not room.faults()


def test_a_wave_at_someone_behind_is_misread():
    room = Room()
    room.stage.signal(Signal("b", Channel.GESTURE, "behind", duration=2))
    room.run(a=A, b=B, behind=Someone(-2 + 0.5j, 2))
    assert ("a", "b", "MISREAD") in room.faults()
    assert room.now.subjective_focus[room.row("behind"), room.row("b")] == room.row("behind")
    assert room.now.subjective_focus[room.row("a"), room.row("behind")] == -1


def test_a_robot_that_attends_must_show_it():
    room = Room()
    room.stage.set_goal(Goal(GoalKind.ENGAGE, "b"))
    room.run(1, PARKED, b=B)
    assert room.state("b", "robot") == State.ENGAGED
    assert room.faults() == {("b", "robot", "UNREVEALED")}
    room.stage.signal(Signal("robot", Channel.GESTURE, "b", duration=0.3))
    room.run(3, PARKED, b=B)
    assert not room.faults()


def test_a_shout_spends_more_than_is_needed_and_draws_a_bystander():
    people = {"a": Someone(0, -1), "b": B, "reader": Someone(2 + 4j, 9j + 2)}
    outcomes = []
    for magnitude in (0.3, 3.0):
        room = Room()
        room.stage.signal(Signal("b", Channel.TALKING, "a", magnitude, duration=2))
        politeness = room.run(**people).politeness
        assert room.focus("a") == "b"
        outcomes.append((politeness.spent[1] / politeness.needed[1], np.flatnonzero(politeness.bystanders[1]).tolist()))
    assert [bystanders for _, bystanders in outcomes] == [[], [2]]
    assert outcomes[1][0] == pytest.approx(10 * outcomes[0][0]) and outcomes[0][0] > 1


def test_listeners_focus_on_the_speaker():
    room = Room()
    room.stage.signal(Signal("a", Channel.TALKING, duration=2))
    room.run(**ring("abcd"))
    assert [room.focus(name) for name in "bcd"] == ["a"] * 3


def test_a_signal_counts_from_its_stamp_until_it_ends_or_is_ended():
    room = Room()
    room.stage.signal(Signal("b", Channel.TALKING, "a", t=room.t + 0.45, duration=0.5))
    heard = [room.run(0.1, a=A, b=B).effort.on(Channel.TALKING).any() for _ in range(12)]
    assert np.flatnonzero(heard).tolist() == [4, 5, 6, 7, 8, 9]
    room.stage.signal(Signal("b", Channel.TALKING, duration=np.inf))
    assert room.run(a=A, b=B).effort.on(Channel.TALKING).any()
    room.stage.signal(Signal("b", Channel.TALKING, magnitude=0))
    assert not room.run(0.1, a=A, b=B).effort.on(Channel.TALKING).any()


@pytest.mark.parametrize(
    ("signal", "text"),
    [
        (Signal("ghost", Channel.TALKING), "'ghost', who is not tracked"),
        (Signal("b", Channel.TALKING, t=1.7e9), "use their clock"),
        (Signal("b", Channel.TALKING, t=3.0), "use their clock"),
    ],
)
def test_an_unusable_signal_is_reported_for_a_while(signal, text):
    room = Room()
    room.stage.signal(signal)
    room.run(0.2, a=A, b=B)
    assert text in room.stage.findings()[0].text
    room.run(4, a=A, b=B)
    assert not room.stage.findings()


@pytest.mark.parametrize(
    "values", [{"magnitude": np.nan}, {"magnitude": -1}, {"contribution": 2}, {"duration": np.nan}]
)
def test_a_senseless_signal_is_refused(values):
    with pytest.raises(SocialMetricsError, match="a signal has"):
        Signal("a", Channel.TALKING, **values)


@pytest.mark.parametrize(
    ("names", "positions", "text"), [(["a"], [1], "must have 2"), (["robot"], [1, 2], "empty, repeated or 'robot'")]
)
def test_objects_are_checked(names, positions, text):
    with pytest.raises(SocialMetricsError, match=text):
        Settings().changed({"engagement": {"objects": names, "object_positions": positions}})


def test_an_object_cannot_share_a_persons_id():
    with pytest.raises(SocialMetricsError, match="two entities are called 'a'"):
        Room(objects=["a"], object_positions=[0, 0]).run(a=A)
