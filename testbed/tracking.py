"""Running perception on recordings, and scoring its tracks against the truth."""

import numpy as np

from social_metrics.core.frames import Transform
from social_metrics.core.sensors import Cloud
from social_metrics.core.settings import Settings
from social_metrics.perception.lidar.detector import Detector
from social_metrics.pipeline.tracker import TrackerStage

MATCHED_WITHIN = 0.5  # m
DETECTED = 0.5  # the score from which a detection is said to be a person
SCORED_RANGE = 12.0  # m


def detect(points, sensor_height, t=0.0, detector=None):
    mounting = Transform.from_pose([0, 0, sensor_height, 0, 0, 0])
    return (detector or Detector(Settings())).detect(Cloud(t, "lidar", *points.T), mounting)


def track_sequence(sequence, mounted_at=None):
    """The causal scenes of a sequence of scans, one a scan."""
    detector, tracker = Detector(Settings()), TrackerStage(Settings(), stationary=True)
    height = sequence.sensor_height if mounted_at is None else mounted_at
    frames = (detect(points, height, t, detector) for t, points in zip(sequence.stamps, sequence.scans, strict=True))
    return [scene for detections in frames for scene in tracker.step(detections)]


def places(scenes):
    return [dict(zip(map(int, scene.people.ids), scene.people.position, strict=True)) for scene in scenes]


def clear_mot(truth, found):
    """motmetrics' figures. Both arguments hold, for each frame, each person's position by their id."""
    import motmetrics

    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    for true, reported in zip(truth, found, strict=True):
        apart = distances(list(true.values()), list(reported.values()))
        accumulator.update(list(true), list(reported), np.where(apart <= MATCHED_WITHIN, apart, np.nan))
    names = ["mota", "idf1", "motp", "num_false_positives", "num_misses", "num_switches"]
    return motmetrics.metrics.create().compute(accumulator, metrics=names, return_dataframe=False)


def distances(first, second):
    return np.linalg.norm(np.reshape(first, (-1, 1, 2)) - np.reshape(second, (1, -1, 2)), axis=2)


def single_scan_counts(scans, least_score=DETECTED):
    """People within range, how many of them were detected, and false detections per scan."""
    people = found = false = 0
    detector = Detector(Settings())
    for scan in scans:
        detections = detect(scan.points, scan.sensor_height, detector=detector)
        centres = detections.position[detections.score >= least_score]
        near = scan.people[np.hypot(*scan.people.T) <= SCORED_RANGE]
        people += len(near)
        found += int((distances(near, centres) <= MATCHED_WITHIN).any(axis=1).sum())
        is_scored = (np.hypot(*centres.T) <= SCORED_RANGE) & (
            np.abs(np.arctan2(*centres.T[::-1])) <= scan.labelled_within
        )
        is_labelled = (distances(centres, np.vstack([scan.people, scan.others])) <= MATCHED_WITHIN).any(axis=1)
        false += int((is_scored & ~is_labelled).sum())
    return people, found, false / len(scans)
