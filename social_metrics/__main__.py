"""`python -m social_metrics` is the `social-metrics` command."""

import sys

from social_metrics.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
