"""Detection and tracking on public recordings, beside a stack from PyPI. All causal, with the default settings."""

import itertools

import numpy as np

from benchmark._peer_stack import LEAST_MOVE, PeerDetector, PeerTracker
from testbed.kitti import DRIVES, load_drive, track_drive
from testbed.scans import SEQUENCES, load_sequence, single_scans
from testbed.tracking import clear_mot, places, single_scan_counts, track_sequence

SINGLE_SCANS = ("vlp16_yard", "kitti_object", "rellis3d", "nuscenes_frame")
# Norfair gets the best of these on each drive: least score, distance in m, patience and delay in frames.
PEER_SETTINGS = list(itertools.product((0.0, 0.3, 0.5, 0.7), (0.6, 1.2), ((3, 1), (6, 2))))


def summary(truth, found):
    figures = clear_mot(truth, found)
    return "MOTA {mota:.3f}, IDF1 {idf1:.3f}, error {motp:.3f} m, {num_switches} switches".format(**figures)


def sequences():
    for name in SEQUENCES:
        sequence = load_sequence(name)
        print(f"{name}: {summary(sequence.truth, places(track_sequence(sequence)))}")
        print(f"  mounted at height 0: {summary(sequence.truth, places(track_sequence(sequence, mounted_at=0.0)))}")
        detector, tracker = PeerDetector(sequence.sensor_height), PeerTracker(least_move=LEAST_MOVE)
        print(f"  peer: {summary(sequence.truth, [tracker.step(detector.detect(scan)) for scan in sequence.scans])}")


def scans():
    for name in SINGLE_SCANS:
        people, found, false = single_scan_counts(single_scans(name))
        print(f"{name}: {found} of {people} people within 12 m, {false:.1f} false detections a scan")


def norfair_idf1(drive, least_score, distance, frames):
    tracker = PeerTracker(distance, *frames)
    found = [
        tracker.step(drive.in_world(frame, detections.position[detections.score >= least_score]))
        for frame, detections in enumerate(drive.detections)
    ]
    return clear_mot(drive.truth, found)["idf1"]


def drives():
    for name in DRIVES:
        drive = load_drive(name)
        ours = clear_mot(drive.truth, places(track_drive(drive)))["idf1"]
        peer = [norfair_idf1(drive, *settings) for settings in PEER_SETTINGS]
        print(
            f"kitti_tracking {name}: IDF1 {ours:.3f}; Norfair {np.max(peer[:4]):.3f} on the same detections, "
            f"{np.max(peer):.3f} with the best threshold on their scores"
        )


if __name__ == "__main__":
    sequences()
    scans()
    drives()
