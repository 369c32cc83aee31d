import numpy as np
import pytest
from scipy.optimize import minimize

from social_metrics.core.settings import declarations
from social_metrics.safety.controllers.bases import Ball, Mecanum, Unicycle
from social_metrics.safety.controllers.laws import CONTROLLERS, Others, Tuning, safe_control
from social_metrics.safety.controllers.projection import nearest_control

TUNING = Tuning(d_min=2.0, k=1.5, gain=3.0)


def standing(*positions):
    position = np.array(positions, dtype=float).reshape(-1, 2).T
    return Others(position, np.zeros_like(position), np.zeros_like(position))


@pytest.mark.parametrize(
    ("controller", "expected"),
    [
        # d = 1.5, d' = -1, so phi = 3.25, phi' = 3 + 1.5 u, h = 2 and h' = 1 + 1.5 u.
        ("potential_field", 1 - 3 * 1.5),
        ("sliding_mode", 1 - 3 * 1.5),
        ("safe_set", (-3 - 3) / 1.5),
        ("barrier_function", (-3 * 2 - 1) / 1.5),
        ("sublevel_safe_set", (-3 * 3.25 - 3) / 1.5),
    ],
)
def test_each_law_head_on_by_hand(controller, expected):
    ball = Ball(np.zeros(2), np.array([1.0, 0.0]))
    control = safe_control(controller, TUNING, ball, np.array([1.0, 0.7]), standing((1.5, 0)))
    assert control == pytest.approx([expected, 0.7], abs=1e-4)


@pytest.mark.parametrize("controller", CONTROLLERS)
@pytest.mark.parametrize("others", [standing(), standing((30, 0)), standing((30, 0), (-9, 4))])
def test_the_reference_stands_when_nobody_is_near(controller, others):
    base = Mecanum(np.zeros(2), np.array([1.0, 0.0]), np.array(0.0))
    reference = np.array([0.5, 0.0, 0.1])
    assert safe_control(controller, TUNING, base, reference, others).tolist() == reference.tolist()


def moved(kind, base, control, dt):
    """The position and velocity a moment later, from the kinematics alone."""
    if kind is Ball:
        return base.position + dt * base.velocity, base.velocity + dt * control
    body = complex(*base.velocity) * np.exp(-1j * base.yaw) + dt * complex(*control[:-1])
    velocity = body * np.exp(1j * (base.yaw + dt * control[-1]))
    return base.position + dt * base.velocity, np.array([velocity.real, velocity.imag])


@pytest.mark.parametrize("kind", [Ball, Unicycle, Mecanum])
@pytest.mark.parametrize("controller", ["safe_set", "barrier_function", "sublevel_safe_set"])
def test_the_energy_falls_at_the_promised_rate(kind, controller):
    def energy(offset, velocity):
        distance = np.linalg.norm(offset)
        size = 2 - distance if controller == "barrier_function" else 4 - distance**2
        return size - 1.5 * offset @ velocity / distance

    generator, dt, corrected = np.random.default_rng(1), 1e-7, 0
    for _ in range(40):
        yaw, velocity = np.array(generator.uniform(-3, 3)), generator.uniform(-2, 2, 2)
        if kind is Unicycle:
            velocity = 1.5 * np.array([np.cos(yaw), np.sin(yaw)])
        base = Ball(np.zeros(2), velocity) if kind is Ball else kind(np.zeros(2), velocity, yaw)
        p, v, a = generator.uniform(-2, 2, (3, 2))
        reference = generator.uniform(-2, 2, 3 if kind is Mecanum else 2)
        control = safe_control(controller, TUNING, base, reference, Others(p[:, None], v[:, None], a[:, None]))
        before = energy(base.position - p, base.velocity - v)
        position, velocity = moved(kind, base, control, dt)
        rate = (energy(position - p - dt * v, velocity - v - dt * a) - before) / dt
        bound = -3 * before if controller != "safe_set" else -3 if before > 0 else np.inf
        if np.array_equal(control, reference):
            assert rate <= bound + 1e-3
        else:
            corrected += 1
            assert rate == pytest.approx(bound, abs=1e-3)
    assert corrected > 10


def test_a_batch_gives_what_each_robot_gets_alone():
    generator = np.random.default_rng(2)
    position, velocity, reference = generator.uniform(-1, 1, (3, 2, 6))
    others, yaw, gains = generator.uniform(-1, 1, (3, 2, 1, 6)), generator.uniform(-3, 3, 6), np.arange(1.0, 7)
    for name in CONTROLLERS:
        batch = safe_control(name, Tuning(2, 1, gains), Unicycle(position, velocity, yaw), reference, Others(*others))
        for i in range(6):
            base = Unicycle(position[:, i], velocity[:, i], yaw[i])
            alone = safe_control(name, Tuning(2, 1, gains[i]), base, reference[:, i], Others(*others[..., i]))
            assert batch[:, i] == pytest.approx(alone)


def test_many_conditions_and_limits_agree_with_a_general_solver():
    generator, limits = np.random.default_rng(3), (np.full(3, -2.0), np.full(3, 2.0))
    for _ in range(30):
        slopes, (reference, feasible) = generator.normal(size=(3, 12)), generator.uniform(-2, 2, (2, 3))
        excess = (reference - feasible) @ slopes - generator.uniform(0.1, 3, 12)
        oracle = minimize(
            lambda u, r=reference: (u - r) @ (u - r),
            feasible,
            bounds=list(zip(*limits, strict=True)),
            constraints={"type": "ineq", "fun": lambda u, r=reference, s=slopes, e=excess: -e - (u - r) @ s},
            tol=1e-12,
        )
        assert nearest_control(reference, slopes, excess, limits) == pytest.approx(oracle.x, abs=2e-3)


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_between_two_people_the_robot_favours_neither(controller):
    control = safe_control(controller, TUNING, Ball(np.zeros(2), np.zeros(2)), np.zeros(2), standing((0, 1), (0, -1)))
    assert control == pytest.approx([0, 0], abs=1e-3)


@pytest.mark.parametrize("controller", CONTROLLERS)
@pytest.mark.parametrize("where", [(0, 0), (0, 1)])
def test_a_unicycle_that_cannot_escape_gets_a_finite_control(controller, where):
    base = Unicycle(np.zeros(2), np.zeros(2), np.array(0.0))
    assert np.isfinite(safe_control(controller, TUNING, base, np.ones(2), standing(where))).all()


def test_the_settings_offer_every_controller():
    declared = {name: declaration for name, _, declaration in declarations()}
    assert declared["safe_filter.controller"].choices == tuple(CONTROLLERS)
    assert all(f"safe_filter.{name}" in declared for name in CONTROLLERS)
