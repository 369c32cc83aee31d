#!/usr/bin/env python3
"""Installed under the name of each node, and as `social-metrics`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    name = Path(sys.argv[0]).name
    if name == "social-metrics":
        from social_metrics.cli.main import main

        sys.exit(main())
    from social_metrics.ros.support.start import start

    sys.exit(start(name, sys.argv[1:]))
