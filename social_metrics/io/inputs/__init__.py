"""Any input, bag or table, as scenes and tracks."""

from social_metrics.io.input_options import InputOptions
from social_metrics.io.inputs.recording import Recording, load_recording

__all__ = ["InputOptions", "Recording", "load_recording"]
