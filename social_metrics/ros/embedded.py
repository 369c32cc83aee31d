"""A node inside a command, for those that listen to a live graph."""

from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from social_metrics.ros.graph import ROBOT_NAMESPACE, private_names, ros_arguments


@contextmanager
def embedded_node(name: str, namespace: str) -> Iterator[Node]:
    """A node beside the graph in that namespace, spun through `node.executor`."""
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
