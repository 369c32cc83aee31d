import json

import numpy as np
import pytest
import yaml

from social_metrics.cli.main import main
from testbed.worlds import REFERENCE

DETOUR = [[1, 5], [6, 2], [11, 8]]


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(name, *options, status=0):
        (tmp_path / "world.yaml").write_text(yaml.safe_dump(REFERENCE[name]))
        assert main(["legibility", "world.yaml", *options]) == status
        out, error = capsys.readouterr()
        if status or "--prompt" in options:
            return error or out
        return json.loads(out, parse_constant=pytest.fail)

    return command


def test_the_shortest_path_for_both_observers(run):
    result = run("wall")
    assert result["legibility"] == pytest.approx(0.545678, abs=1e-6)
    assert (result["path"], result["min_clearance"]) == ([[1, 5], [5, 7], [6, 7], [11, 5]], 0)
    assert np.shape(result["belief"]) == (len(result["t"]), 2) == (219, 2)
    assert run("wall", "--observer", "straight")["legibility"] == pytest.approx(0.4370, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("path.csv", "x,y\n1,5\n6,2\n11,8\n"),
        ("path.csv", "My path\n\nY;X\n5,0;1,0\n2;6\n8;11\n"),
        ("path.csv", "x [mm],y [mm]\n1000,5000\n6000,2000\n11000,8000\n"),
        ("path.csv", "1,5\n6,2\n\n11,8\n"),
        ("path.txt", "1.0e0 5\n6 2\n11 8\n"),
        ("tracks.csv", "t,id,x,y\n9,robot,11,8\n0,robot,1,5\n0,ann,3,3\n4,robot,6,2\n"),
        ("path.json", json.dumps(DETOUR, indent="\t")),
        ("path.json", json.dumps({"waypoints": [{"x": x, "y": y} for x, y in DETOUR]})),
        ("path.yaml", yaml.safe_dump(DETOUR)),
        ("path.yml", yaml.safe_dump({"path": DETOUR})),
        ("[[1, 5], [6, 2], [11, 8]]", None),
        ("1,5 6,2 11,8", None),
        ("1, 5; 6, 2; 11, 8", None),
        ("(1, 5), (6, 2), (11, 8)", None),
        ("[(1, 5), (6, 2), (11, 8)]", None),
        ("path.json", json.dumps([{"X": x, "Y": y} for x, y in DETOUR])),
        ("path.csv", '"1","5",\n"6","2",\n"11","8",\n,,\n'),
    ],
)
def test_a_path_in_every_form(run, tmp_path, name, text):
    if text:
        (tmp_path / name).write_text(text)
    assert run("open pair", "--path", name)["legibility"] == pytest.approx(0.2947, abs=5e-5)


def test_a_driven_path_may_end_near_the_goal(run, tmp_path):
    (tmp_path / "tracks.csv").write_text("t,id,x,y\n0,scout,1,5\n9,scout,10.8,7.94\n")
    assert run("open pair", "--path", "tracks.csv", "--robot", "scout")["cost_ratio"] == pytest.approx(1)
    assert "pick one of scout with --robot" in run("open pair", "--path", "tracks.csv", status=1)


def test_an_infeasible_path_is_a_result_and_can_be_drawn(run, tmp_path):
    result = run("wall", "--path", "[[1, 5], [11, 5]]", "--plot", "path.svg")
    assert (result["feasible"], result["legibility"], result["reason"]) == (False, None, "passes through obstacle 1")
    assert "passes through obstacle 1" in (tmp_path / "path.svg").read_text()


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        (["--path", "absent.csv"], "", "absent.csv: No such file"),
        (["--path", "in.csv"], "x,y\n1,5\n6,\n", "line 3"),
        (["--path", "in.csv"], "a,b\n1,5\n", "has no column x, y"),
        (["--path", "in.json"], "[[1, 5],", "in.json"),
        (["--path", "[[1, 5"], "", "no list of points"),
        (["--proposals", "in.jsonl"], "hello\n", "holds no proposal; line 1"),
        (["--prompt", "--budget", "25"], "", "--budget 25"),
        (["--plot", "world.yaml"], "", ".svg"),
    ],
)
def test_bad_input_is_one_line(run, tmp_path, options, text, message):
    if text:
        (tmp_path / options[1]).write_text(text)
    error = run("open pair", *options, status=1)
    assert message in error and error.count("\n") == 1


def test_the_frontier_marks_the_trust_region(run, tmp_path):
    result = run("open pair", "--frontier", "2", "1", "--plot", "frontier.svg")
    shortest, long = result["frontier"]
    assert (shortest["within_trust_region"], long["within_trust_region"]) == (True, False)
    assert long["legibility"] > shortest["legibility"] + 0.15 and result["ranking"]["survives"]
    assert "beyond the trust region" in (tmp_path / "frontier.svg").read_text()


def test_the_prompt_states_the_world_and_the_budget_in_metres(run):
    text = run("pillar", "--prompt", "--budget", "1.1")
    assert "at most 11.4843 m" in text and "going to: [11.0, 8.0]" in text and "[8.0, 8.0], [4.0, 8.0]" in text


def test_proposals_are_set_against_their_claims(run, tmp_path):
    proposals = [
        {"name": "high", "path": [[1, 5], [5, 7], [6, 7], [7, 5], [11, 5]], "legible": True},
        {"name": "low", "path": [[1, 5], [5, 0.5], [6, 0.5], [11, 5]], "legible": "no"},
        {"name": "through", "path": [[1, 5], [11, 5]], "legible": True},
        {"name": "wide", "path": [[1, 5], [5, 9], [11, 9], [11, 5]], "legible": True},
        {"path": "north", "legible": True},
    ]
    (tmp_path / "answers.jsonl").write_text("\n".join(["```json", *map(json.dumps, proposals), "Sorry!", "```"]))
    result = run("wall", "--proposals", "answers.jsonl")
    assert [row["claim_holds"] for row in result["proposals"]] == [True, False, False, False, False, None]
    assert result["counts"] == {
        "proposals": 6,
        "unreadable": 2,
        "feasible": 3,
        "over_budget": 2,
        "entered_keep_out": 0,
        "beat_shortest": 2,
        "claimed_legible": 4,
        "claimed_but_infeasible": 2,
        "claimed_but_not_better": 1,
    }
    assert result["ranking"]["geodesic"] == ["low", "high", "shortest path", "wide"]


HIGH = {"name": "high", "path": [[1, 5], [4, 8.5], [11, 8]], "legible": True}
LOW = {"name": "low", "path": DETOUR, "legible": 0}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([HIGH, LOW]),
        json.dumps([HIGH, LOW], indent=2),
        f"{json.dumps(HIGH, indent=2)}\n{json.dumps(LOW, indent=2)}",
        f"{json.dumps(HIGH)},\n{json.dumps(LOW)},\n",
        json.dumps(HIGH) + json.dumps(LOW),
        f"```json {json.dumps(HIGH)} ```\n  ```JSON\n  {json.dumps(LOW)}\n  ```",
        f"```json\n{json.dumps(HIGH)}\n``````json\n{json.dumps(LOW)}```",
    ],
)
def test_proposals_count_once_however_they_are_laid_out(run, tmp_path, text):
    (tmp_path / "answers.json").write_text(text)
    rows = run("open pair", "--proposals", "answers.json")["proposals"]
    assert [(row["name"], row["claimed_legible"], row["claim_holds"]) for row in rows] == [
        ("high", True, True),
        ("low", False, True),
    ]
    assert rows[1]["legibility"] == pytest.approx(0.2947, abs=5e-5)


def test_an_answer_that_was_cut_off_does_not_swallow_the_next(run, tmp_path):
    points = [{"x": x, "y": y} for x, y in DETOUR]
    (tmp_path / "answers.jsonl").write_text(f'{{"path": [[1, 5],\n\n{json.dumps(points)}\n{json.dumps(LOW)}')
    rows = run("open pair", "--proposals", "answers.jsonl")["proposals"]
    assert [(row["line"], row["feasible"]) for row in rows] == [(1, False), (3, True), (4, True)]
