"""Settings as ROS parameters."""

from collections.abc import Collection, Mapping
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from social_metrics.core.settings import Settings, declarations, load_settings


def declare_settings(node: Node, sections: Collection[str], options: Mapping[str, Any]) -> Settings:
    """The settings that the node was started with: the files in `config`, then single parameters.

    Every override is checked, though only those of `sections`, and the node's own `options`, are declared.
    """
    # rclpy offers no public way to see the overrides without also declaring misspelt ones.
    overrides = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    own = {"config": "", **options}
    for name, default in own.items():
        node.declare_parameter(name, default, ParameterDescriptor(read_only=True, dynamic_typing=True))
    files = [path for path in str(node.get_parameter("config").value).split(",") if path]
    changes = {
        name: list(value) if hasattr(value, "typecode") else value
        for name, value in overrides.items()
        if name not in own and not node.has_parameter(name) and not name.startswith("qos_overrides.")
    }
    settings = load_settings(*files).changed(changes)
    values = settings.flat()
    for name, _, declared in declarations():
        if name.partition(".")[0] in sections:
            text = f"{declared.meaning} [{declared.unit}]" if declared.unit else declared.meaning
            value = (list(values[name]) or None) if isinstance(values[name], tuple) else values[name]
            descriptor = ParameterDescriptor(description=text, read_only=True, dynamic_typing=True)
            node.declare_parameter(name, value, descriptor, ignore_override=True)
    return settings
