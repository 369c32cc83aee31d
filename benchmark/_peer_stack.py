"""What a user would assemble from PyPI: Patchwork++, 0.1 m voxels, DBSCAN, a size gate and Norfair.

As a program it does the job of `social-metrics track` for a sensor at rest: _peer_stack.py BAG HEIGHT CSV
"""

import csv
import sys
from pathlib import Path

import norfair
import numpy as np
import pypatchworkpp
from rosbags.highlevel import AnyReader
from sklearn.cluster import DBSCAN

VOXEL = 0.1  # m
MAX_RANGE = 15.0  # m, as ours
LEAST_MOVE = 0.5  # m: without this rule it mostly tracks furniture


class PeerDetector:
    def __init__(self, sensor_height):
        parameters = pypatchworkpp.Parameters()
        parameters.sensor_height, parameters.verbose, parameters.enable_RNR = sensor_height, False, False
        self._ground, self._sensor_height = pypatchworkpp.patchworkpp(parameters), sensor_height

    def detect(self, points):
        self._ground.estimateGround(points)
        points = self._ground.getNonground()
        distance = np.hypot(points[:, 0], points[:, 1])
        points = points[(distance > 0.4) & (distance < MAX_RANGE) & (points[:, 2] + self._sensor_height < 2.4)]
        points = points[np.unique(np.floor(points / VOXEL).astype(int), axis=0, return_index=True)[1]]
        labels = DBSCAN(eps=0.3, min_samples=5).fit_predict(points)
        clusters = (points[labels == label] for label in range(labels.max() + 1))
        return np.array([each[:, :2].mean(axis=0) for each in clusters if _has_human_size(each)]).reshape(-1, 2)


def _has_human_size(cluster):
    *across, height = np.ptp(cluster, axis=0)
    return 0.2 < max(across) < 1.0 and 0.5 < height < 2.1


class PeerTracker:
    def __init__(self, distance=0.8, patience=5, delay=2, least_move=0.0):
        self._tracker = norfair.Tracker("euclidean", distance, patience, delay)
        self._least_move, self._starts, self._moved = least_move, {}, set()

    def step(self, places):
        """Each reported place by its id."""
        tracks = self._tracker.update([norfair.Detection(place[None]) for place in places])
        found = {track.id: track.estimate[0] for track in tracks}
        if not self._least_move:
            return found
        for name, place in found.items():
            if np.hypot(*(place - self._starts.setdefault(name, place))) > self._least_move:
                self._moved.add(name)
        return {name: place for name, place in found.items() if name in self._moved}


def track_bag(bag, sensor_height, output):
    detector, tracker = PeerDetector(sensor_height), PeerTracker(least_move=LEAST_MOVE)
    with AnyReader([bag]) as reader, output.open("w", newline="") as file:
        clouds = [each for each in reader.connections if each.msgtype.endswith("PointCloud2")]
        for connection, time, data in reader.messages(clouds):
            points = reader.deserialize(data, connection.msgtype).data.view(np.float32).reshape(-1, 3)
            found = tracker.step(detector.detect(points))
            csv.writer(file).writerows((time / 1e9, name, *place) for name, place in found.items())


if __name__ == "__main__":
    track_bag(Path(sys.argv[1]), float(sys.argv[2]), Path(sys.argv[3]))
