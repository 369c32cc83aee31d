"""Scenarios from YAML files, and the ones that ship."""

import dataclasses
import reprlib
from pathlib import Path
from typing import Any, get_args

from social_metrics.core.errors import SocialMetricsError, suggestion
from social_metrics.core.files import read_yaml, shipped
from social_metrics.core.settings.declaration import SettingError
from social_metrics.sim.conflict_paper import PAPER_SCENARIOS, paper_run
from social_metrics.sim.hardware import Outage
from social_metrics.sim.scenario import Scenario

MAX_ENTRIES = 1000  # in one list


def scenario_names() -> list[str]:
    return sorted([*PAPER_SCENARIOS, *(path.stem for path in shipped("resource", "scenarios").glob("*.yaml"))])


def load_scenario(source: str | Path) -> Scenario:
    """The shipped scenario of that name, or the one in that YAML file."""
    path, name = Path(source), str(source).lower().replace("-", "_")
    if not path.is_file() and name in scenario_names():
        if name in PAPER_SCENARIOS:
            return Scenario.from_trajectories(paper_run(name))
        path = shipped("resource", "scenarios", f"{name}.yaml")
    elif not path.exists() and not path.suffix:
        names = scenario_names()
        raise SocialMetricsError(
            f"'{source}' is neither a file nor a scenario; {suggestion(name, names)} (all: {', '.join(names)})"
        )
    content = read_yaml(path)
    if not content:
        raise SocialMetricsError(f"{path}: is empty; give at least a duration")
    try:
        return _part(Scenario, content, "")
    except SettingError as error:
        raise SettingError(f"{path}: {error}") from None


def _part(kind: Any, content: Any, where: str) -> Any:
    """One dataclass of a scenario from its mapping. `where` is its full name with a closing dot."""
    if not isinstance(content, dict):
        raise SettingError(f"{where[:-1]} is {reprlib.repr(content)}, but must hold 'name: value' pairs")
    types = {field.name: field.type for field in dataclasses.fields(kind) if field.name != "track"}
    values = {}
    for key, value in content.items():
        name = str(key).strip().lower()
        if name not in types:
            raise SettingError(f"'{where}{key}' is no key of a scenario; {suggestion(name, types)}")
        if value is not None:
            values[name] = _value(types[name], value, where + name)
    if kind is Outage and "sensor" not in values:
        raise SettingError(f"{where}sensor is missing; add it")
    try:
        return kind(**values)
    except SettingError as error:
        raise SettingError(f"{where}{error}") from None


def _value(kind: Any, value: Any, name: str) -> Any:
    if dataclasses.is_dataclass(kind):
        return _part(kind, value, f"{name}.")
    item = next(iter(get_args(kind)), None)
    if not dataclasses.is_dataclass(item):
        return value
    if not isinstance(value, list) or len(value) > MAX_ENTRIES:
        raise SettingError(f"{name} must be a list of at most {MAX_ENTRIES} entries, each starting with '- '")
    return tuple(_part(item, entry, f"{name}.{index}.") for index, entry in enumerate(value))
