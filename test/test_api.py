"""The public names, and the manual's pages on them and on the results."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from social_metrics import api
from social_metrics.offline.scoring import columns
from support.bag_formats import our_bag, pass_scenes, recorded

DOCS = Path(__file__).parent.parent / "docs"


def test_every_public_name_exists_is_typed_and_is_documented():
    page, source = (DOCS / "python.md").read_text("utf-8"), Path(api.__file__).read_text("utf-8")
    assert sorted(re.findall(r"import \w+ as (\w+)", source)) == api.__all__
    for name in api.__all__:
        assert getattr(api, name).__name__ == name
        assert re.search(rf"`{name}\b", page), name
    assert not hasattr(api, "no_such_name")


def test_scoring_paths_loads_nothing_that_only_files_need():
    program = "import sys; from social_metrics.api import score_paths; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "matplotlib", "rosbags", "jinja2"} & set(loaded)


def test_the_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    our_bag(tmp_path / "bags/first", recorded(pass_scenes(0.9)))
    for example in re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text("utf-8"), re.DOTALL):
        exec(example, {})
    median, encounter = capsys.readouterr().out.splitlines()
    assert float(median) == pytest.approx(0.9, abs=0.01)
    assert encounter == "1.20 0.96 True"


def test_every_column_is_documented_and_every_value_has_a_column():
    page = (DOCS / "scoring.md").read_text("utf-8")
    every = (*columns.TRIAL_COLUMNS, *columns.ENCOUNTER_COLUMNS, *columns.STEP_COLUMNS)
    assert [name for name in every if f"`{name}`" not in page] == []
    scored = api.score_hindsight(api.Trajectories.from_scenes(pass_scenes()), api.Settings())
    assert set(scored.summary) <= set(columns.TRIAL_COLUMNS)
    assert set(scored.steps["walker"]) <= set(columns.STEP_COLUMNS)
