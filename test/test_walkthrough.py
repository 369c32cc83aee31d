import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest

from social_metrics.cli.main import main

ROOT = Path(__file__).parent.parent


@pytest.mark.slow
def test_the_walkthrough_runs_as_written_and_finds_what_it_says(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "walkthrough.md").read_text()
    monkeypatch.chdir(tmp_path)
    for program, *arguments in map(shlex.split, re.findall(r"```sh\n(.*?)```", page, re.DOTALL)):
        if program == "python3":
            monkeypatch.setattr("sys.argv", arguments)
            runpy.run_path(str(ROOT / arguments[0]), run_name="__main__")
        else:
            assert main(arguments) == 0
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)

    found, effects = names["found"], names["effects"].set_index("measure")
    assert found.has_skill
    assert found.tables["left_out"].empty
    assert found.refit["comfort.distance_threshold"] == pytest.approx(1.1, abs=0.08)
    better = effects.loc[["min_distance", "responsibility_robot", "rating"]]
    assert (better["difference_low"] > 0).all()
    assert (better["paired_participants"] >= 9).all()
    rescored = pd.read_csv("out/walkthrough/refitted/encounters.csv").merge(found.tables["rated_trials"], on="trial")
    assert (rescored["comfortable_x"] == (rescored["rating"] >= 4)).mean() > 0.85
