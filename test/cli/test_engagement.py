import csv
import math

import pytest

from social_metrics.cli.main import main
from social_metrics.engagement.goals import GoalKind
from social_metrics.io.bags import BagWriter
from social_metrics.wire.engagement import GOAL, SIGNAL
from social_metrics.wire.layouts import serialize
from social_metrics.wire.scene import PEDESTRIANS, encode_scene
from testbed.company import PARKED, Someone, scene
from testbed.gatherings import cocktail_party, dense_room, eth_ucy, found_by_command, group_f1
from testbed.recordings import recording


def states(source, tmp_path):
    assert main(["engagement", str(source), "-o", str(tmp_path / "states.csv")]) == 0
    return list(csv.DictReader((tmp_path / "states.csv").read_text().splitlines()))


def table(tmp_path, rows):
    (tmp_path / "tracks.csv").write_text("t,id,x,y,yaw\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    return tmp_path / "tracks.csv"


def test_a_table_needs_no_robot(tmp_path):
    states(table(tmp_path, [(5, "a", 0, 0, 0), (5, "b", 1.2, 0, 3.14), (5, "c", 9, 0, "")]), tmp_path)
    lines = [line.split(",", 1)[1] for line in (tmp_path / "states.csv").read_text().splitlines()]
    assert lines == ["id,focus,state,state_to_robot,group", "a,b,engaged,,1", "b,a,engaged,,1", "c,c,passive,,"]


def test_a_visit_from_positions_alone_until_the_robot_turns(tmp_path):
    rows = []
    for step in range(100):
        t = step / 10
        rows += [(t, "robot", 0, 0, min(max(t - 5, 0), math.pi / 2)), (t, "p", 0, max(5.1 - 1.2 * t, 1.5), "")]
    found = {
        float(row["t"]): row["state_to_robot"] for row in states(table(tmp_path, rows), tmp_path) if row["id"] == "p"
    }
    assert {state for t, state in found.items() if t < 3} == {"passive"}
    assert {state for t, state in found.items() if 4 <= t < 6} == {"buildup"}
    assert {state for t, state in found.items() if t >= 7} == {"engaged"}


def test_a_bags_goals_are_followed_and_its_bad_signals_named(tmp_path, capsys):
    with BagWriter(tmp_path / "bag") as bag:
        for topic, type_name in (("/pedestrians", PEDESTRIANS), ("/goal", GOAL), ("/signals", SIGNAL)):
            bag.add_topic(topic, type_name)
        for step in range(20):
            t = 100 + step / 10
            bag.write("/pedestrians", t, serialize(PEDESTRIANS, encode_scene(scene(t, PARKED, p=Someone(1.5, 0)))))
            if step == 9:
                bag.write("/goal", t + 0.05, serialize(GOAL, {"kind": GoalKind.ENGAGE, "target": "p"}))
                bag.write("/signals", t + 0.05, serialize(SIGNAL, {"channel": 77}))
                bag.write("/signals", t + 0.06, serialize(SIGNAL, {"sender": "ghost", "magnitude": 1}))
    robot = [row["state"] for row in states(tmp_path / "bag", tmp_path) if row["id"] == "robot"]
    assert robot == ["requested"] * 10 + ["engaged"] * 10
    warnings = capsys.readouterr().err
    assert "messages on /signals were skipped" in warnings and "'ghost', who is not tracked" in warnings


def test_the_input_is_never_overwritten(tmp_path):
    path = table(tmp_path, [(0, "a", 0, 0, 0)])
    assert main(["engagement", str(path), "-o", str(path)]) == 1
    assert path.read_text().startswith("t,id,x,y")


def test_too_many_people_at_once_are_refused(tmp_path, capsys):
    path = table(tmp_path, [(0, name, name, 0, 0) for name in range(1001)])
    assert main(["engagement", str(path), "-o", str(tmp_path / "states.csv")]) == 1
    assert "limit of 1000" in capsys.readouterr().err and not (tmp_path / "states.csv").exists()


def test_conversation_groups_of_the_cocktail_party(tmp_path):
    frames = cocktail_party(recording("fformations", "cocktail_party"))
    assert group_f1(frames, found_by_command(frames, tmp_path)) >= 0.85


@pytest.mark.parametrize(("name", "least"), [("eth", 0.85), ("zara01", 0.85), ("students03", 0.75)])
@pytest.mark.slow
def test_walking_groups_from_positions_alone(name, least, tmp_path):
    frames = eth_ucy(recording("eth_ucy", name))
    assert group_f1(frames, found_by_command(frames, tmp_path)) >= least


def test_the_same_defaults_serve_a_dense_room(tmp_path):
    frames = dense_room(0, area=16, layouts=8)
    assert group_f1(frames, found_by_command(frames, tmp_path)) >= 0.9
