"""The `conflicts`, `comfort` and `encounters` topics."""

import math
from collections.abc import Mapping
from typing import Any

from social_metrics.core.scene import Scene
from social_metrics.metrics.encounter import ENCOUNTER_COLUMNS, VERDICTS, Encounter, as_verdict
from social_metrics.pipeline.metrics import Finished, MetricsUpdate
from social_metrics.wire.common import Fields, Message, header_fields

CONFLICTS = "social_metrics/msg/Conflicts"
COMFORT = "social_metrics/msg/Comfort"
ENCOUNTER = "social_metrics/msg/Encounter"


def encode_conflicts(update: MetricsUpdate) -> Fields:
    return _with_header(update.scene, update.conflicts)


def encode_comfort(update: MetricsUpdate) -> Fields:
    return _with_header(update.scene, update.comfort)


def encode_encounter(finished: Finished) -> Fields:
    run_id, frame, encounter = finished
    verdicts = {name: getattr(encounter, name) for name in VERDICTS}
    return {
        **vars(encounter),
        **{name: math.nan if verdict is None else float(verdict) for name, verdict in verdicts.items()},
        "header": header_fields(encounter.t_end, frame),
        "run_id": run_id,
        "undefined": list(encounter.reasons),
        "reasons": list(encounter.reasons.values()),
    }


def decode_encounter(message: Message) -> Encounter:
    fields = {name: getattr(message, name) for name in ENCOUNTER_COLUMNS}
    fields |= {name: as_verdict(fields[name]) for name in VERDICTS}
    fields |= {"flags": tuple(message.flags), "reasons": dict(zip(message.undefined, message.reasons, strict=False))}
    return Encounter(**fields)


def _with_header(scene: Scene, columns: Mapping[str, Any]) -> Fields:
    return {"header": header_fields(scene.t, scene.frame), "run_id": scene.run_id, "ids": scene.people.ids, **columns}
