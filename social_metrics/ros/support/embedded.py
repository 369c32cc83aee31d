"""A node inside a command, for those that listen to a live graph."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from social_metrics.ros.support.graph import ROBOT_NAMESPACE, private_names, ros_arguments

_WAKE_UP = 0.02  # s


@contextmanager
def embedded_node(name: str, namespace: str) -> Iterator[Node]:
    """A node beside the graph in that namespace, spun through `spin_for`."""
    is_real = namespace == ROBOT_NAMESPACE
    arguments = ros_arguments(namespace, {} if is_real else private_names(namespace), {"use_sim_time": not is_real})
    # Ctrl-C stays a KeyboardInterrupt.
    rclpy.init(args=[name, *arguments], signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = Node(name)
        # The node holds its executor only weakly.
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        yield node
        node.destroy_node()
    finally:
        rclpy.try_shutdown()


def spin_for(node: Node, duration: float) -> None:
    end = time.monotonic() + duration
    while time.monotonic() < end:
        # Always the same time-out: given another, rclpy starts its round again and the last topics starve.
        node.executor.spin_once(timeout_sec=_WAKE_UP)
