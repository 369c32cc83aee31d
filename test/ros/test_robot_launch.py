"""Who can command the robot, and how it ends: the real `ros2 launch`, on a computer with a laptop cabled to it."""

import os
import re
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

from social_metrics.core.files import shipped
from social_metrics.core.settings import write_settings
from testbed.computers import cabled, wait_for
from testbed.guard_rig import CENTRED
from testbed.live import PATIENT_GUARD

pytest.importorskip("launch_ros", reason="launch_ros is absent; the ROS wheels lack it")
pytestmark = [pytest.mark.alone, pytest.mark.skipif(not shutil.which("ros2"), reason="the ros2 command is absent")]

STAND_IN = (sys.executable, "-m", "testbed.stand_ins")
TESTS = {"PYTHONPATH": os.pathsep.join([str(shipped()), os.environ.get("PYTHONPATH", "")])}


class Lab:
    def __init__(self, folder, robot, laptop):
        self.folder, self.robot, self.laptop = folder, robot, laptop

    def launch(self, *arguments, **variables):
        write_settings(self.folder / "robot.yaml", CENTRED | PATIENT_GUARD | {"guard.latch": True})
        (self.folder / "base.log").touch()
        (self.folder / "base.launch.py").write_text(
            "from launch import LaunchDescription, actions\n"
            "def generate_launch_description():\n"
            f"    return LaunchDescription([actions.ExecuteProcess(cmd={[*STAND_IN, 'base', 'base.log']})])\n"
        )
        command = ["ros2", "launch", "social_metrics", "robot.launch.py", "config:=robot.yaml", "camera:=none"]
        command += ["advisor:=false", "drivers:=true", "base_launch:=./base.launch.py"]
        command += ["lidar_launch:=none", "scanner_launch:=none", *arguments]
        return self.robot.start("launch", *command, **TESTS, **variables)

    def drive(self, computer, speed, *options, **variables):
        computer.start(str(speed), *STAND_IN, "driver", str(speed), *options, **TESTS, **variables)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def obeyed(self):
        return [float(line) for line in self.log("base").splitlines()[1:]]

    def base_runs(self):
        state = Path(f"/proc/{self.log('base').split()[0]}/cmdline")
        return state.exists() and bool(state.read_bytes())


@pytest.fixture
def lab(tmp_path):
    with cabled(tmp_path) as computers:
        yield Lab(tmp_path, *computers)
    print(*(f"--- {log.name}\n{log.read_text()[-4000:]}" for log in tmp_path.glob("*.log")), sep="\n")


def test_a_second_terminal_can_drive_and_a_laptop_cannot_whatever_the_shell_has_set(lab):
    open_profile = shutil.copy(shipped("config", "fastdds_network.xml"), lab.folder / "DEFAULT_FASTRTPS_PROFILES.xml")
    lab.drive(lab.laptop, 0.25, "direct", ROS_STATIC_PEERS="192.0.2.1")
    lab.launch(ROS_LOCALHOST_ONLY="0", FASTRTPS_DEFAULT_PROFILES_FILE=str(open_profile), ROS_STATIC_PEERS="192.0.2.2")
    wait_for(lab.obeyed, "the guard's zeros")
    lab.drive(lab.robot, 0.5, "direct")
    wait_for(lambda: {0.5, -0.5} <= set(lab.obeyed()) and "the guard" in lab.log(0.5), "the terminal's commands")
    wait_for(lambda: "heard 0.5" in lab.log(0.25), "proof that the cable carries DDS")
    time.sleep(7)  # two more rounds of discovery
    assert sorted(re.findall("heard (.*)", lab.log(0.25))) == ["0.25", "0.5"]
    assert -0.25 not in lab.obeyed()


def test_with_the_network_open_a_laptop_can_drive_whatever_the_shell_has_set(lab):
    local_profile = str(shipped("config", "fastdds_local.xml"))
    lab.launch("network:=true", ROS_LOCALHOST_ONLY="1", FASTRTPS_DEFAULT_PROFILES_FILE=local_profile)
    lab.drive(lab.laptop, 0.25, "direct")
    wait_for(lambda: {0.25, -0.25} <= set(lab.obeyed()) and "the guard" in lab.log(0.25), "the laptop's commands")


@pytest.mark.parametrize(
    ("send", "ending", "guard_suffers"),
    [
        (os.killpg, signal.SIGINT, None),
        (os.kill, signal.SIGINT, None),
        (os.killpg, signal.SIGHUP, None),
        (os.killpg, signal.SIGINT, signal.SIGKILL),
        (os.killpg, signal.SIGINT, signal.SIGSTOP),
    ],
    ids=["Ctrl-C", "systemd", "terminal closed", "guard just killed", "guard hangs"],
)
def test_the_bases_driver_ends_only_after_it_has_zeros(lab, send, ending, guard_suffers):
    launch = lab.launch(has_terminal=send is os.killpg)
    lab.drive(lab.robot, 0.5)
    wait_for(lambda: lab.obeyed()[-5:] == [0.5] * 5, "a moving robot")
    if guard_suffers:
        os.kill(int(re.search(r"\[guard-\d+\]: process started with pid \[(\d+)", lab.log("launch"))[1]), guard_suffers)
    send(launch.pid, ending)
    wait_for(lambda: not lab.base_runs(), "the end of the driver")
    assert lab.obeyed()[-2:] == [0, 0]
    assert launch.wait(60) == (0 if ending == signal.SIGINT else -ending)
