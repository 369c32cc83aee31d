import os
import subprocess
import sys

import pytest

from social_metrics.core.installation import numpy_clash, wrong_pyzed


def pretend_installed(folder, **versions):
    for package, version in versions.items():
        (folder / f"{package}-{version}.dist-info").mkdir()
        (folder / f"{package}-{version}.dist-info" / "METADATA").write_text(f"Name: {package}\nVersion: {version}\n")


@pytest.mark.parametrize(
    ("versions", "culprit"),
    [
        ({"numpy": "2.2.6", "scipy": "1.8.0"}, "scipy 1.8.0"),
        ({"numpy": "1.26.4", "scipy": "1.11.4", "transforms3d": "0.3.1"}, "transforms3d 0.3.1"),
    ],
)
def test_a_numpy_that_is_too_new_is_named(tmp_path, monkeypatch, versions, culprit):
    assert numpy_clash() is None
    pretend_installed(tmp_path, **versions)
    monkeypatch.syspath_prepend(tmp_path)
    assert f"too new for {culprit}" in numpy_clash()


def test_the_unrelated_pyzed_is_named(tmp_path, monkeypatch):
    (tmp_path / "pyzed.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert "pip uninstall pyzed" in wrong_pyzed()


@pytest.mark.parametrize("command", [["calibrate", "sensors", "bag"], ["check"]])
def test_a_command_under_the_wrong_numpy_names_the_remedy(tmp_path, command):
    pretend_installed(tmp_path, numpy="2.2.6", scipy="1.8.0")
    (tmp_path / "scipy.py").write_text("raise ValueError('numpy.dtype size changed')")
    environment = {**os.environ, "PYTHONPATH": f"{tmp_path}:{os.environ.get('PYTHONPATH', '')}"}
    result = subprocess.run(
        [sys.executable, "-m", "social_metrics", *command], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert "pip uninstall numpy" in result.stdout + result.stderr
    assert "Traceback" not in result.stderr
