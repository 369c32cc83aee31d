"""The shipped settings of other people's nodes, which ignore a wrong name and refuse a wrong type."""

import re

import pytest

from social_metrics.core.files import read_yaml, shipped


def wrapper_settings():
    return read_yaml(shipped("config", "zed_wrapper.yaml"))["/**"]["ros__parameters"]


@pytest.mark.parametrize("limit", ["pub_frame_rate", "grab_compute_capping_fps"], ids=["4.x", "from 5.2.1"])
def test_the_zed_wrapper_processes_at_15_hz(limit):
    rate = wrapper_settings()["general"][limit]
    assert isinstance(rate, float) and rate == 15


def test_the_zed_wrapper_reports_only_sightings_and_leaves_odom_to_the_base():
    settings = wrapper_settings()
    timeout = settings["body_tracking"]["prediction_timeout_s"]
    assert settings["body_tracking"]["bt_enabled"] and isinstance(timeout, float) and timeout == 0
    assert settings["pos_tracking"] == {"pos_tracking_enabled": True, "publish_tf": False, "publish_map_tf": False}


def test_the_pages_that_the_files_name_exist():
    pages = {page for path in shipped("config").iterdir() for page in re.findall(r"docs/[\w-]+\.md", path.read_text())}
    assert pages and [page for page in pages if not (shipped("config").parent / page).exists()] == []
