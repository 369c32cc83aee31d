import pytest

from social_metrics.cli.main import main
from social_metrics.io.bags import Bag
from social_metrics.io.tables import read_tracks
from social_metrics.sim import recording


def simulate(*words):
    return main(["simulate", *map(str, words)])


def test_the_bag_has_the_drivers_topics_and_the_table_its_truth(tmp_path):
    assert simulate("hallway_fast", "-o", tmp_path / "bag", "--duration", 1, "--truth", tmp_path / "truth.csv") == 0
    with Bag(tmp_path / "bag") as bag:
        counts = {name: topic.count for name, topic in bag.topics.items()}
        *_, (_, _, last) = bag.messages(["/sim/ground_truth"])
        assert {link.child for link in bag.static_links()} == {"velodyne", "laser", "zed_left_camera_frame"}
    assert {counts[name] for name in ("/odom", "/tf", "/recorded/cmd_vel", "/scout_status")} == {50}
    assert min(counts[name] for name in ("/velodyne_points", "/scan", "/zed/zed_node/body_trk/skeletons")) >= 8
    truth = read_tracks(tmp_path / "truth.csv")
    assert last.ids == ["robot", "walker"]
    assert last.x == pytest.approx([truth.robot.position[-1, 0], truth.people["walker"].position[-1, 0]], abs=1e-4)
    assert last.x[0] == pytest.approx(2.8)


def test_the_same_seed_gives_the_same_messages(tmp_path):
    contents = []
    for index, seed in enumerate([1, 1, 2]):
        assert simulate("crossing", "-o", tmp_path / str(index), "--seed", seed, "--duration", 0.4) == 0
        with Bag(tmp_path / str(index)) as bag:
            contents.append([(topic, t, bytes(data)) for topic, t, data in bag.raw(bag.topics)])
    assert contents[0] == contents[1] != contents[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["halway"], "did you mean 'hallway'"),
        (["absent.yaml"], "absent.yaml: No such file"),
        (["crowd", "--seed", -1], "the seed is -1"),
        (["crowd", "--duration", 0], "duration is 0"),
    ],
)
def test_bad_input_leaves_no_bag(tmp_path, capsys, words, message):
    assert simulate(*words, "-o", tmp_path / "bag") == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "bag").exists()


def test_neither_a_bag_nor_the_scenario_is_overwritten(tmp_path):
    scenario = tmp_path / "mine.yaml"
    scenario.write_text("duration: 0.2")
    assert simulate(scenario, "-o", tmp_path) == 1
    assert simulate(scenario, "-o", tmp_path / "bag", "--truth", scenario) == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["duration: 0.2"]


def test_a_bag_that_would_fill_the_disk_is_refused_at_once(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(recording, "free_bytes", lambda _: 1.1e9)
    assert simulate("crowd", "-o", tmp_path / "bag", "--duration", 3600) == 1
    assert "needs 22.8 GB, and 1.0 GB are free" in capsys.readouterr().err


def test_the_sensors_sit_where_the_settings_say(tmp_path):
    (tmp_path / "robot.yaml").write_text("mountings: {lidar: [0.1, 0, 0.5, 0, 0, 0]}")
    assert simulate("group", "-o", tmp_path / "bag", "--duration", 0.1, "--config", tmp_path / "robot.yaml") == 0
    with Bag(tmp_path / "bag") as bag:
        heights = {link.child: link.transform.translation[2] for link in bag.static_links()}
    assert (heights["velodyne"], heights["laser"]) == (0.5, 0.3)
