"""Reading bags of any age and state without ROS, and writing ones that ROS can play."""

from social_metrics.io.bags.reader import Bag, Topic
from social_metrics.io.bags.storage import Qos
from social_metrics.io.bags.writer import BagWriter

__all__ = ["Bag", "BagWriter", "Qos", "Topic"]
