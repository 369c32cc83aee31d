import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from social_metrics.core.scene import FacingCue, RobotState
from social_metrics.engagement.entities import Kind
from social_metrics.engagement.focus import State, pair_states
from social_metrics.engagement.goals import Goal, GoalKind
from social_metrics.engagement.signals import Channel, Signal
from social_metrics.wire.engagement import ENGAGEMENT, encode_engagement
from social_metrics.wire.layouts import serialize
from testbed.company import PARKED, Room, Someone, scene


@pytest.mark.parametrize(
    ("state", "focuses", "other_focuses", "other_state"),
    [
        (State.PASSIVE, 0, 0, State.PASSIVE),
        (State.REQUESTED, 0, 1, State.BUILDUP),
        (State.BUILDUP, 1, 0, State.REQUESTED),
        (State.ENGAGED, 1, 1, State.ENGAGED),
    ],
)
def test_the_papers_state_table(state, focuses, other_focuses, other_state):
    room = Room()
    room.run(a=Someone(0, 2 if focuses else -2), b=Someone(2, 0 if other_focuses else 4))
    assert (room.state("a", "b"), room.state("b", "a")) == (state, other_state)
    assert room.now.state.tolist() == [state, other_state]


def test_focus_on_oneself_is_not_engagement():
    assert (pair_states(np.arange(3)) == State.PASSIVE).all()


def test_alex_bob_and_carla():
    room = Room()
    alex, carla = Someone(0, 1.5), Someone(1.5, 0)
    bob = Someone(-0.8 + 1.5j, carla.at)
    room.run(alex=alex, bob=bob, carla=carla)
    assert room.state("alex", "carla") == State.ENGAGED

    effort = room.run(alex=alex, bob=bob._replace(hand=True), carla=carla).effort
    assert (room.focus("alex"), room.focus("bob"), room.focus("carla")) == ("carla", "carla", "bob")
    assert (room.state("bob", "carla"), room.state("alex", "carla")) == (State.ENGAGED, State.BUILDUP)
    heard = {
        name: {channel for channel in Channel if effort.on(channel)[room.row("carla"), room.row(name)]}
        for name in ("alex", "bob")
    }
    assert heard == {"alex": {Channel.BODY, Channel.GAZE}, "bob": {Channel.BODY, Channel.GAZE, Channel.GESTURE}}
    assert effort.total[room.row("alex"), room.row("bob")] == 0


places = st.builds(complex, st.integers(-6, 6), st.integers(-6, 6)).map(lambda at: at / 2)
someone = st.builds(Someone, places, st.none() | places, st.just(0j) | places, st.none() | places, st.booleans())
names = st.sampled_from(["a", "b", "c", "d", "poster", "robot", ""])
signal = st.builds(Signal, names, st.sampled_from(Channel), names, st.floats(0, 100))
goal = st.builds(Goal, st.sampled_from(GoalKind), st.sampled_from(["a", "b", "poster"]))
moment = st.tuples(
    st.dictionaries(st.sampled_from("abcde"), someone),
    st.lists(signal, max_size=2),
    goal,
    st.sampled_from([0.1, 0.4, 5]),
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(moment, min_size=1, max_size=5), st.booleans())
@pytest.mark.slow
def test_what_holds_in_any_scene(moments, has_robot):
    room = Room(objects=["poster"], object_positions=[1, 0])
    for people, signals, wish, dt in moments:
        room.t += dt
        room.stage.set_goal(wish)
        for each in signals:
            room.stage.signal(each)
        now = room.stage.step(scene(room.t, PARKED if has_robot else None, **people))
        is_object, engaged = now.entities.kind == Kind.OBJECT, now.states == State.ENGAGED
        assert ((now.focus >= 0) == ~is_object).all() and (now.focus < len(now.focus)).all()
        assert ((now.states >= State.BUILDUP).sum(axis=1) <= 1).all()
        assert (engaged == engaged.T).all()
        assert ((now.states == State.BUILDUP) == (now.states == State.REQUESTED).T).all()
        assert (now.states[is_object] <= State.REQUESTED).all() and not now.group[is_object].any()
        assert np.isfinite(now.effort.total).all() and (now.effort.total >= 0).all()
        assert all(0 <= group.o_radius < group.p_radius < group.r_radius for group in now.groups)
        assert serialize(ENGAGEMENT, encode_engagement(now))


def test_an_object_is_requested_by_whoever_looks_at_it():
    room = Room(objects=["poster"], object_positions=[1.5, 0])
    room.run(a=Someone(0, 1.5))
    assert (room.focus("a"), room.focus("poster")) == ("poster", "")
    assert room.now.state.tolist() == [State.BUILDUP, State.REQUESTED]


@pytest.mark.parametrize("offset", [0.0, 0.6, 1.2])
@pytest.mark.parametrize("speed", [0.7, 1.3, 2.0])
def test_walking_past_requests_nothing_even_with_a_stare(offset, speed):
    room = Room(goal="available")
    for x in np.arange(6, 0.8 if offset == 0 else -3, -speed / 10):
        at = complex(x, offset)
        room.run(0.1, PARKED, a=Someone(at, at - 1, -speed, looks=0))
        assert room.state("a", "robot") == State.PASSIVE


def test_the_best_cue_gives_the_facing():
    now = Room().run(
        head=Someone(0, 1, looks=1j), body=Someone(9, 10), walking=Someone(20, velocity=-1j), none=Someone(30)
    )
    assert now.entities.cue.tolist() == [FacingCue.HEAD, FacingCue.BODY, FacingCue.WALKING, FacingCue.NONE]
    assert now.entities.facing == pytest.approx([1j, 1, -1j, 0])
    assert now.entities.confidence == pytest.approx([0.9, 0.9, 0.45, 0])


def test_without_a_camera_the_way_they_came_stands_in_until_it_fades():
    room = Room()
    room.run(2, PARKED, a=Someone(3.5, velocity=-1))
    room.run(1, PARKED, a=Someone(1.5))
    assert room.state("a", "robot") == State.BUILDUP
    room.run(25, PARKED, a=Someone(1.5))
    assert (room.state("a", "robot"), room.now.entities.cue[1]) == (State.PASSIVE, FacingCue.NONE)


def test_someone_whom_the_camera_loses_is_taken_to_face_as_before():
    room = Room()
    room.run(1, PARKED, a=Someone(1.5, 0))
    room.run(10, PARKED, a=Someone(1.5))
    assert room.state("a", "robot") == State.BUILDUP
    assert room.now.entities.cue[1] == FacingCue.BODY
    assert room.now.entities.confidence[1] == pytest.approx(0.45 * np.exp(-1 / 3))


def test_noise_and_flicker_do_not_move_a_focus():
    rng, room, foci = np.random.default_rng(1), Room(), []
    for step in range(300):
        glitch = 0.9 if step % 5 == 4 else 0.0
        faces = 2 - np.exp(1j * (rng.normal(0, 0.2) + glitch))
        room.run(0.1, PARKED, a=Someone(2, faces, complex(*rng.normal(0, 0.12, 2))), b=Someone(0.4 + 1.6j))
        foci.append(room.focus("a"))
    assert set(foci[5:]) == {"robot"}


def test_a_focus_survives_others_coming_and_going():
    room = Room()
    pair = {"a": Someone(0, 1.2), "b": Someone(1.2, 0)}
    room.run(far=Someone(20), **pair)
    room.run(0.1, **dict(reversed(pair.items())), new=Someone(30))
    assert (room.focus("a"), room.focus("b"), room.focus("new")) == ("b", "a", "new")
    assert room.now.focus_duration[room.row("a")] == pytest.approx(1.0)
    room.run(0.1, a=pair["a"])
    assert room.focus("a") == "a"


def test_nobody_is_an_empty_answer():
    assert encode_engagement(Room().run(0.2))["entities"] == []
    assert Room().run(0.2, RobotState.at_rest(yaw=np.nan)).focus_ids == ["robot"]
