"""The public names, and the manual's pages on them and on the results."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

from social_metrics import api
from social_metrics.metrics.pair import STEP_COLUMNS
from social_metrics.metrics.trial import HEADLINE_COLUMNS, SUMMARY_COLUMNS
from testbed.bag_formats import our_bag, pass_scenes, recorded

DOCS = Path(__file__).parent.parent / "docs"


def test_every_public_name_exists_is_typed_and_is_documented():
    page, source = (DOCS / "python.md").read_text("utf-8"), Path(api.__file__).read_text("utf-8")
    assert sorted(re.findall(r"import \w+ as (\w+)", source)) == api.__all__
    for name in api.__all__:
        assert getattr(api, name).__name__ == name
        assert re.search(rf"`{name}\b", page), name
    assert not hasattr(api, "no_such_name")


def test_each_function_has_the_parameters_that_the_manual_gives():
    page = (DOCS / "python.md").read_text("utf-8")
    for name in api.__all__:
        if inspect.isfunction(function := getattr(api, name)):
            documented = re.search(rf"`{name}\((.*?)\)`", page)[1]
            parameters = inspect.signature(function).parameters.values()
            expected = [each.name + "=" * (each.default is not each.empty) for each in parameters]
            assert re.findall(r"(?:^|, )\*?(\w+=?)", documented) == expected, name


def test_the_manual_imports_only_public_names():
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        for module, names in re.findall(
            r"(?:from|import) (social_metrics\S*)(?: import (.*))?", page.read_text("utf-8")
        ):
            if not module.endswith((".msg", ".srv")):
                assert module == "social_metrics.api", page.name
                assert set(re.findall(r"\w+", names)) <= set(api.__all__), page.name


def test_a_recording_is_read_and_scored_without_settings(tmp_path):
    bag = our_bag(tmp_path / "pass", recorded(pass_scenes(others=[("7", (10, -2), (-1.1, 0))])))
    recording = api.load_recording(bag)
    assert (recording.name, recording.source, recording.problems, len(recording.scenes)) == ("pass", "recorded", [], 81)
    scored = api.score_causal(recording.trajectories, api.load_settings())
    distances = {each.person: each.min_distance for each in scored.encounters}
    assert distances == pytest.approx({"walker": 1.2, "7": 2}, abs=0.01)
    assert api.score(bag, tmp_path / "out", participants={"*": 7}).trials[0]["participant_id"] == "7"


@pytest.mark.parametrize("score", [api.score_hindsight, api.score_causal])
def test_tracks_may_be_lists_and_faulty_ones_are_named(score):
    t = [step / 10 for step in range(81)]
    robot, places = api.Track(t, [(1.4 * each, 0) for each in t]), [(10 - 1.1 * each, 1.2) for each in t]
    (encounter,) = score(api.Trajectories(robot, {7: api.Track(t, places)})).encounters
    assert (encounter.person, encounter.min_distance) == ("7", pytest.approx(1.2))
    for cause, track in {
        "times of 'a' must be finite and increase": api.Track(t[::-1], places),
        r"position has the shape \(2, 81\), not \(81, 2\)": api.Track(t, list(zip(*places, strict=True))),
        "yaw has the shape": api.Track(t, places, yaw=[0]),
        "must hold arrays of numbers": api.Track(t, "north"),
    }.items():
        with pytest.raises(api.SocialMetricsError, match=cause):
            score(api.Trajectories(robot, {"a": track}))


def test_a_scene_may_be_built_of_tuples_and_a_faulty_column_is_named():
    scene = api.Scene(0, api.RobotState((0, 0), 0, (1, 0), 0), api.People.of(["a"], [(2, 1)], [(0, 0)]))
    assert api.score_paths(scene, [[(0, 0), (3, 0)]], [0, 3]).min_distance == pytest.approx([1])
    with pytest.raises(api.SocialMetricsError, match=r"for 2 people, body_yaw must be numbers in the shape \(2,\)"):
        api.People.of(["a", "b"], [(0, 0), (1, 1)], body_yaw=[0])
    with pytest.raises(api.SocialMetricsError, match="did you mean 'body_yaw'"):
        api.People.of(["a"], [(0, 0)], bodyyaw=[0])


def test_comparing_nothing_is_refused():
    with pytest.raises(api.SocialMetricsError, match="two or more"):
        api.compare([], conditions="ratings.csv")


def test_scoring_paths_loads_nothing_that_only_files_need():
    program = "import sys; from social_metrics.api import score_paths; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "matplotlib", "rosbags", "jinja2"} & set(loaded)


def test_the_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    our_bag(tmp_path / "bags/first", recorded(pass_scenes(0.9)))
    page = (DOCS / "python.md").read_text("utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    median, *printed = capsys.readouterr().out.splitlines()
    assert float(median) == pytest.approx(0.9, abs=0.01)
    assert printed == re.findall(r"print\(.*\)  # (.*)", page)


def test_every_value_has_a_column():
    scored = api.score_hindsight(api.Trajectories.from_scenes(pass_scenes()), api.Settings())
    assert set(scored.summary) == {*HEADLINE_COLUMNS, *SUMMARY_COLUMNS}
    assert {"id", *scored.steps["walker"]} == set(STEP_COLUMNS)
