"""Any input, bag or table, as scenes and tracks."""

from social_metrics.offline.input_options import InputOptions
from social_metrics.offline.inputs.recording import Recording, load_recording

__all__ = ["InputOptions", "Recording", "load_recording"]
