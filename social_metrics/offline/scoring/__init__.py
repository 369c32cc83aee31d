"""From bags and track tables to a folder of results."""

from social_metrics.offline.scoring.batch import Results, score

__all__ = ["Results", "score"]
