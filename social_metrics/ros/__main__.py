"""`python -m social_metrics.ros NODE` starts a node where there is no `ros2 run`."""

import sys

from social_metrics.ros.support.start import start

if __name__ == "__main__":
    sys.exit(start(sys.argv[1], sys.argv[2:]))
