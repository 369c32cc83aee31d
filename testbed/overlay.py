"""The messages that the overlay reads, from the real stages."""

from social_metrics.core.settings import Settings
from social_metrics.pipeline.engagement import EngagementStage
from social_metrics.pipeline.metrics import MetricsStage
from social_metrics.wire.engagement import ENGAGEMENT, encode_engagement
from social_metrics.wire.metrics import COMFORT, CONFLICTS, encode_comfort, encode_conflicts
from social_metrics.wire.scene import PEDESTRIANS, encode_scene


def outputs(scenes, settings=None, goal=None):
    """The type and the fields of each topic, after the last scene."""
    metrics, engagement = MetricsStage(settings or Settings()), EngagementStage(settings or Settings())
    if goal:
        engagement.set_goal(goal)
    for scene in scenes:
        update, situation = metrics.step(scene), engagement.step(scene)
    return {
        "pedestrians": (PEDESTRIANS, encode_scene(scene)),
        "conflicts": (CONFLICTS, encode_conflicts(update)),
        "comfort": (COMFORT, encode_comfort(update)),
        "engagement": (ENGAGEMENT, encode_engagement(situation)),
    }
