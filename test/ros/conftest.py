import importlib.util
import os

import pytest

if os.environ.get("SOCIAL_METRICS_REQUIRE_ROS"):
    import rclpy  # noqa: F401

    import social_metrics.msg  # noqa: F401
elif importlib.util.find_spec("rclpy") is None:
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def live(tmp_path):
    from testbed.live import LiveGraph

    with LiveGraph(tmp_path) as graph:
        yield graph
    # pytest shows these only for a test that has failed.
    for name in graph.processes:
        print(f"--- {name}\n{graph.log(name)}")
