"""The pacer against a model of the driver's queue."""

from itertools import pairwise

import numpy as np
import pytest

from social_metrics.safety.guard.decision import CYCLE
from social_metrics.safety.guard.kinematics import REST, Twist
from social_metrics.safety.guard.pacing import BACKSTOP_PERIOD, GUARD_PERIOD, Pacer
from testbed.driver_queue import longest_wait, taken

AHEAD = Twist(1.0, 0.0, 0.0)
RATES = [50.0, 49.5, 48.0, 46.0]


def paced(offers, period=GUARD_PERIOD):
    pacer = Pacer(period)
    return [(t, command) for t, command in sorted(offers, key=lambda offer: offer[0]) if pacer.admit(command, t)]


def cycles(duration, seed=0, start=0.0):
    """A timer's calls, each a little late."""
    times = np.arange(start, start + duration, CYCLE)
    return times + np.random.default_rng(seed).uniform(0, 0.003, len(times))


def stop_and_go(drive=lambda t: AHEAD):
    """The offers of five minutes, and the times of the scans that stop the robot for 0.5 s."""
    stops = 1 + 2 * np.arange(149) + np.random.default_rng(1).uniform(0, 1, 149)
    offers = [(t, REST if ((stops <= t) & (t < stops + 0.5)).any() else drive(t)) for t in cycles(300)]
    return offers + [(t, REST) for t in stops], stops


def test_without_pacing_the_queue_fills():
    assert longest_wait(stop_and_go()[0]) > 4.5


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("drive", [lambda t: AHEAD, lambda t: AHEAD.scaled(1 + np.sin(t) / 2)], ids=["steady", "wavy"])
@pytest.mark.slow
def test_a_new_stop_goes_out_at_once_and_is_taken_within_two_cycles(rate, drive):
    offers, stops = stop_and_go(drive)
    waits = {t: end - t for t, end, _ in taken(paced(offers), rate, 0.5)}
    delays = rate * np.array([waits[t] for t in stops])
    assert delays.mean() < 0.85
    assert delays.max() <= 2


@pytest.mark.parametrize("rate", RATES)
def test_no_storm_of_failures_or_of_stops_builds_a_queue(rate):
    random = np.random.default_rng(2)
    failures = [(t, REST) for t in random.uniform(0, 30, 6000)]
    assert longest_wait(paced([(t, REST) for t in cycles(30)] + failures), rate) <= 1.01
    # A command, and the stop that follows it at once.
    assert longest_wait(paced([(t, AHEAD) for t in cycles(30)] + failures), rate) <= 3


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("offset", [0.0, 0.007, 0.019])
def test_the_guard_and_its_backstop_may_both_send_zeros(rate, offset):
    guard = paced([(t, REST) for t in cycles(60)])
    backstop = paced([(t, REST) for t in cycles(60, 1, offset)], BACKSTOP_PERIOD)
    assert longest_wait(guard + backstop, rate) <= 2.2


def test_a_sharp_slowing_goes_out_in_its_own_cycle_and_builds_no_queue():
    offers = [(t, AHEAD.scaled(2.8 - 0.15 * (index // 3 % 18))) for index, t in enumerate(cycles(60))]
    sent = paced(offers)
    assert {offer for before, offer in pairwise(offers) if offer[1].vx < before[1].vx} <= set(sent)
    assert longest_wait(sent, 46.0) <= 2


@pytest.mark.parametrize("rate", RATES)
def test_commands_that_jump_about_build_no_queue_and_never_leave_the_base_waiting(rate):
    random = np.random.default_rng(3)
    sent = paced([(t, Twist(*random.uniform(-1, 1, 3) * random.integers(0, 2))) for t in cycles(60)])
    assert longest_wait(sent, rate) <= 2
    assert np.diff([t for t, _ in sent]).max() < 4.5 * CYCLE


@pytest.mark.parametrize(("period", "rate"), [(GUARD_PERIOD, 25), (BACKSTOP_PERIOD, 50 / 3)])
@pytest.mark.parametrize("command", [AHEAD, REST])
def test_a_steady_command_is_repeated_in_every_period(period, rate, command):
    assert len(paced([(t, command) for t in cycles(60)], period)) == pytest.approx(60 * rate, abs=1)
