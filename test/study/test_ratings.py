import numpy as np
import pandas as pd
import pytest

from social_metrics.core.errors import SocialMetricsError
from social_metrics.study.ratings import MAX_ROWS, read_ratings
from social_metrics.study.results import join

CLEAN = "trial,participant,order,rating\na,P1,1,4\nb,P1,2,2.5\n"


def read(tmp_path, text):
    (tmp_path / "ratings.csv").write_text(text, encoding="utf-8")
    return read_ratings(tmp_path / "ratings.csv")


def joined(tmp_path, text, names, unusable=""):
    ratings = read(tmp_path, text)
    return join(pd.DataFrame({"trial": names, "unusable": unusable}), ratings, ratings.table["problem"])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffComfort ratings, March\n\nBag;Subject ID;Trial number;Comfort (1-5)\na;P1;1;4\n;;;\nb;p1. ;2;2,5\n",
        "rating\torder\tparticipant\ttrial\tnotes\r\n4.0\t1\tP1\ta\tfine\r\n2.5\t2\tP1\tb\r\n",
    ],
)
def test_ratings_as_people_keep_them(tmp_path, text):
    assert read(tmp_path, text).table.drop(columns="line").equals(read(tmp_path, CLEAN).table.drop(columns="line"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("trial,mood\na,4\n", "has no column rating"),
        ("trial,rating\n", "no rows"),
        ("trial,rating\na,4\nb,good\n", "line 3: rating is 'good'"),
        ("trial,rating\n" + "a,4\n" * (MAX_ROWS + 1), "limit of 5000 rows"),
    ],
    ids=["column", "empty", "word", "size"],
)
def test_an_unusable_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(SocialMetricsError, match=cause):
        read(tmp_path, text)


def test_names_match_as_typed_paths_and_as_a_spreadsheet_mangles_them(tmp_path):
    text = "trial,rating\nC:\\bags\\Run_A.mcap,1\nbags/run.2/,2\n7,3\nx,4\nX,5\n"
    trials, left_out = joined(tmp_path, text, ["007", "X", "run.2", "run_a", "x"])
    assert dict(zip(trials["trial"], trials["rating"], strict=True)) == {
        "run_a": 1,
        "run.2": 2,
        "007": 3,
        "x": 4,
        "X": 5,
    }
    assert left_out == []


def test_every_row_and_trial_that_is_not_used_is_named(tmp_path):
    rows = [
        "good,4",
        "twice,3",
        "twice.bag,3",
        "torn,2",
        "torn,5",
        "blank,",
        "high,7",
        "goood,4",
        ",3",
        "AB,1",
        "cut,4",
    ]
    names = ["Ab", "aB", "blank", "cut", "good", "high", "torn", "twice", "unrated"]
    unusable = np.where(np.array(names) == "cut", "its status is partial", "")
    trials, left_out = joined(tmp_path, "trial,rating\n" + "\n".join(rows), names, unusable)
    assert trials["trial"].tolist() == ["good", "twice"]
    assert list(map(str, left_out)) == [
        "line 4, trial 'twice.bag': it repeats line 3",
        "line 5, trial 'torn': lines 5, 6 disagree about this trial; keep one",
        "line 6, trial 'torn': lines 5, 6 disagree about this trial; keep one",
        "line 7, trial 'blank': the rating is empty",
        "line 8, trial 'high': the rating 7 is not from 1 to 5",
        "line 9, trial 'goood': no such trial was scored; the nearest name is 'good'",
        "line 10, trial '': the trial's name is empty",
        "line 11, trial 'AB': it could be 'Ab' or 'aB'; spell it exactly",
        "line 12, trial 'cut': its status is partial",
        "trial 'unrated': it has no row in ratings.csv",
    ]


def test_a_table_of_other_trials_shows_how_each_side_names_them(tmp_path):
    with pytest.raises(SocialMetricsError, match="like 'a', the results like 'run_1'"):
        joined(tmp_path, CLEAN, ["run_1"])
