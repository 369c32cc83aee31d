import pytest

from social_metrics.cli.main import main
from social_metrics.core.settings import load_settings
from social_metrics.sim.hardware import Outage
from social_metrics.sim.scenario import Step
from testbed.calibration_walks import planted_walk, record, remaining_errors


def calibrate(bag, output, *more):
    return main(["calibrate", "sensors", str(bag), "-o", str(output), *map(str, more)])


@pytest.mark.slow
def test_planted_errors_are_recovered_and_other_settings_kept(tmp_path, capsys):
    scenario = planted_walk(1, duration=50).changed({"rig.lidar": "ouster"})
    output = tmp_path / "sensors.yaml"
    output.write_text("robot: {length: 0.7}")
    assert calibrate(record(scenario, tmp_path / "walk"), output) == 0
    settings = load_settings(output)
    for name, error in remaining_errors(scenario, settings).items():
        assert error < {"(m)": 0.03, "(deg)": 0.5, "(s)": 0.015}[name.split()[-1]], name
    assert (settings.robot.length, settings.mountings.lidar_frame) == (0.7, "os_lidar")
    assert "camera against LiDAR" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"people": ()}, "the camera saw nobody"),
        ({"people.walker.steps": ()}, "moving person|tracked nobody"),
        ({"duration": 7}, "too short or too uniform"),
        ({"faults.lidar_clock_offset": -1000}, "clock"),
        ({"outages": (Outage("skeletons"),)}, "--without camera"),
        ({"outages": (Outage("points"),)}, "holds no PointCloud2"),
    ],
)
@pytest.mark.slow
def test_a_recording_that_fixes_too_little_is_refused(tmp_path, capsys, changes, cause):
    bag = record(planted_walk(0, duration=2.5).changed(changes), tmp_path / "walk")
    assert calibrate(bag, tmp_path / "sensors.yaml") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert str(bag) in line and any(text in line for text in cause.split("|"))
    assert not (tmp_path / "sensors.yaml").exists()


@pytest.mark.slow
def test_a_walk_along_one_line_is_refused_though_its_laps_agree(tmp_path, capsys):
    steps = (Step(to=(3, -2)), Step(to=(3, 2)))
    scenario = planted_walk(0, duration=25).changed({"people.walker.steps": steps})
    bag = record(scenario, tmp_path / "walk", sensors=("points", "skeletons", "odom", "tf_static"))
    assert calibrate(bag, tmp_path / "sensors.yaml") == 1
    assert "keeps to one line" in capsys.readouterr().err
    assert not (tmp_path / "sensors.yaml").exists()


def test_a_lidar_that_was_never_declared_is_levelled_alone(tmp_path, capsys):
    scenario = planted_walk(0, duration=1)
    bag = record(scenario, tmp_path / "walk", sensors=["points", "scan"])
    assert calibrate(bag, tmp_path / "sensors.yaml", "--without", "camera") == 0
    mountings = load_settings(tmp_path / "sensors.yaml").mountings
    _, _, z, roll, pitch, _ = scenario.faults.lidar_mounting
    assert mountings.lidar == pytest.approx((0, 0, 0.8 + z, roll, pitch, 0), abs=0.002)
    assert mountings.scanner == mountings.camera == ()
    assert "facing forward" in capsys.readouterr().err


def test_an_input_is_never_overwritten(tmp_path):
    config, notes = tmp_path / "robot.yaml", tmp_path / "notes.yaml"
    config.write_text("robot: {length: 0.7}")
    notes.write_text("participants: 3")
    bag = record(planted_walk(0, duration=0.5), tmp_path / "walk")
    for output in (config, notes, bag / "metadata.yaml"):
        before = output.read_text()
        assert calibrate(bag, output, "--config", config, "--without", "camera") == 1
        assert output.read_text() == before
