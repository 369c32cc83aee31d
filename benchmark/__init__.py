"""The figures of the manual. `./dev bench NAME` runs one module; those named live_* need ROS."""

import sys
from pathlib import Path

# The benchmarks read recordings and start nodes as the tests do.
sys.path.insert(0, str(Path(__file__).parent.parent / "test"))
