import numpy as np
import pandas as pd
import pytest

from social_metrics.cli.main import main
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.settings import write_settings
from social_metrics.study.comparison import compare
from testbed.rated_trials import write_results, write_study
from testbed.scored_runs import scored_navwareset


def runs(name, duration, count=12):
    generator = np.random.default_rng(list(name.encode()))
    return pd.DataFrame(
        {
            "trial": [f"{name}_{number}" for number in range(count)],
            "participant": [f"P{number // 2}" for number in range(count)],
            "condition": name,
            "duration": generator.normal(duration, 0.5, count),
            "min_distance": generator.normal(1.0, 0.2, count),
            "stops": 0,
        }
    )


def test_folders_are_conditions_and_the_files_repeat(tmp_path, capsys):
    folders = [str(write_results(tmp_path / name, runs(name, mean))) for name, mean in (("old", 10), ("$new$", 12))]
    for output in "ab":
        assert main(["compare", *folders, "-o", str(tmp_path / output)]) == 0
    for name in ("effects.csv", "means.csv", "effects.svg", "means.pdf"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    effects = pd.read_csv(tmp_path / "a" / "effects.csv", index_col="measure")
    assert effects.index.tolist() == ["duration", "min_distance", "stops"]
    assert effects.loc["duration", "difference_low"] < 2 < effects.loc["duration", "difference_high"]
    assert effects.loc["duration", "p_holm"] < 0.001 < 0.05 < effects.loc["min_distance", "p_holm"]
    assert np.isnan(effects.loc["stops", "p"])
    assert "$new$ minus old" in capsys.readouterr().out


@pytest.mark.filterwarnings("error:Tight layout")
@pytest.mark.slow
def test_a_table_gives_conditions_participants_and_ratings(tmp_path):
    trials = pd.concat([runs("a", 10), runs("b", 11), runs("c", 12)], ignore_index=True).assign(rating=4.0)
    trials.loc[0, "condition"], trials.loc[1, "rating"], trials.loc[2, "condition"] = "", 9, "A"
    results, table = write_study(tmp_path, trials)
    tables = compare(results, tmp_path / "out", conditions=table, baseline="C").tables
    duration = tables["effects"].query("measure == 'duration'")
    assert duration[["first", "second", "paired_participants"]].to_numpy().tolist() == [["c", "a", 6], ["c", "b", 6]]
    assert tables["left_out"]["line"].tolist() == [2, 3]
    assert tables["means"].query("measure == 'rating'")["trials"].tolist() == [10, 12, 12]

    table.write_text(table.read_text().replace("condition", "Top speed"))
    assert len(compare(results, conditions=table, by="Top speed").tables["effects"]) == 3 * 4


def test_unlike_scoring_and_small_samples_are_pointed_out(tmp_path):
    folders = [write_results(tmp_path / name / "results", runs(name, 10, count=3).assign(mode=name)) for name in "ab"]
    for folder, radius in zip(folders, (0.5, 0.3), strict=True):
        write_settings(folder / "settings.yaml", {"conflict.robot_radius": radius})
    found = compare(folders)
    assert "scored differently (conflict.robot_radius, mode)" in found.summary
    assert "b/results minus a/results" in found.summary
    assert "has no intervals" in found.summary
    assert found.tables["effects"]["difference_low"].isna().all()


def test_what_cannot_be_compared_is_refused(tmp_path):
    one, table = write_study(tmp_path, runs("a", 10))
    same_names = write_results(tmp_path / "again", runs("a", 11))
    failed = write_results(tmp_path / "failed", runs("b", 11).assign(status="failed"))
    for folders, options, cause in (
        ([one], {}, "two or more results folders"),
        ([one, one], {}, "given twice"),
        ([one], {"conditions": table}, "1 of the conditions"),
        ([one, failed], {}, "its status is failed"),
        ([one, same_names], {"conditions": table}, "cannot tell the folders' trials apart"),
        ([one, same_names], {"baseline": "agian"}, "did you mean 'again'"),
    ):
        with pytest.raises(SocialMetricsError, match=cause):
            compare(folders, **options)


@pytest.mark.slow
def test_real_runs_tell_the_compliant_planner_from_the_other(tmp_path):
    effects = compare(scored_navwareset(tmp_path, "Frontal Approach")).tables["effects"].set_index("measure")
    robot = effects.loc["responsibility_robot"]
    assert robot["second"] == "compliant"
    assert robot["cliffs_delta"] > 0.8
    assert robot["difference_low"] > 0.3
    assert robot["p_holm"] < 0.01
