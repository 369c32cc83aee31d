"""Points a process at the double of `pyzed.sl`."""

import json
import os
from pathlib import Path


def scripted_camera(folder, *openings):
    """The environment in which pyzed follows that script, and logs its calls to `folder`/zed.log."""
    script = folder / "zed.json"
    script.write_text(json.dumps(openings))
    paths = [str(Path(__file__).parent / "pyzed_double"), os.environ.get("PYTHONPATH", "")]
    return {"ZED_SCRIPT": str(script), "PYTHONPATH": os.pathsep.join(paths)}
