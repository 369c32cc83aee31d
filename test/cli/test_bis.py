import pandas as pd
import pytest

from social_metrics.cli.main import main


def test_a_part_of_the_benchmark_repeats_byte_for_byte(tmp_path, capsys):
    part = ["--model", "Unicycle", "--partner", "passive", "--controller", "safe_set", "--scenarios", "4"]
    for output in "ab":
        assert main(["bis", *part, "-o", str(tmp_path / output)]) == 0
    for name in ("table.csv", "sweep.csv", "trade_off.svg", "trade_off.pdf"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    table, sweep = (pd.read_csv(tmp_path / "a" / name, index_col="controller") for name in ("table.csv", "sweep.csv"))
    assert table.index.tolist() == ["none", "safe_set"]
    assert len(sweep.loc["safe_set"]) == 96
    row = table.loc["safe_set"]
    assert row[["d_min", "k", "gain", "hybrid_authors"]].tolist() == [2, 2, 10, 2.37]
    assert row["hybrid"] == sweep.query("collisions == 0")["efficiency"].max()
    assert f"{row['hybrid']:.2f}" in capsys.readouterr().out


@pytest.mark.parametrize("option", [["--scenarios", "0"], ["--scenarios", "100000"], ["--seed", "-1"]])
def test_an_impossible_size_or_seed_is_refused(tmp_path, capsys, option):
    assert main(["bis", *option, "-o", str(tmp_path)]) == 1
    assert f"{option[0]} is {option[1]}, but must be" in capsys.readouterr().err
