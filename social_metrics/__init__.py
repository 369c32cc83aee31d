"""Social navigation metrics for a mobile robot. The public functions are in `social_metrics.api`."""

import pkgutil

# Lets a source tree find the generated `msg` and `srv` modules. A colcon install replaces this file.
__path__ = pkgutil.extend_path(__path__, __name__)
