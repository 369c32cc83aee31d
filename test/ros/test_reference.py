import subprocess
import sys

from social_metrics.core.files import shipped


def test_the_topics_page_is_current(live):
    program = f"import runpy; print(runpy.run_path({str(shipped('tools', 'reference.py'))!r})['topics_page'](), end='')"
    expected = subprocess.check_output([sys.executable, "-c", program], text=True, timeout=120)
    assert shipped("docs", "topics.md").read_text() == expected, "run: ./dev ros python tools/reference.py"
