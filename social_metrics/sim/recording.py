"""A simulation written to disk: its messages as a bag, and its ground truth as a track table."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.scene import ROBOT_ID
from social_metrics.core.trajectories import Trajectories
from social_metrics.io.bags import BagWriter
from social_metrics.io.outputs import FULL_DISK, free_bytes
from social_metrics.io.tables import write_table
from social_metrics.sim.lidar import cloud_rate
from social_metrics.sim.simulation import Simulation
from social_metrics.wire.recorded import recorded_name


def write_bag(simulation: Simulation, path: Path) -> None:
    """Run the simulation to its end, with the scenario's driver at the controls."""
    needed, free = cloud_rate(simulation.scenario.rig) * simulation.scenario.duration, free_bytes(path) - FULL_DISK
    if needed > free and "points" in simulation.sensors:
        raise SocialMetricsError(
            f"{path}: the bag needs {needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free; shorten the duration"
        )
    progress = tqdm(total=round(simulation.scenario.duration), unit="s", desc="simulating", disable=None, leave=False)
    with BagWriter(path) as writer, progress:
        for reading in simulation.run():
            topic = recorded_name(reading.topic, reading.type_name)
            writer.add_topic(topic, reading.type_name, latched=reading.name == "tf_static")
            writer.write(topic, reading.t, reading.data)
            progress.update(int(simulation.elapsed) - progress.n)


def write_truth(truth: Trajectories, path: Path) -> None:
    tracks = {name: track for name, track in {ROBOT_ID: truth.robot, **truth.people}.items() if track}
    rows = (
        (t, name, *values)
        for name, track in tracks.items()
        for t, *values in np.column_stack([track.t, track.position, track.velocity, track.yaw]).tolist()  # type: ignore[list-item]
    )
    write_table(path, ("t", "id", "x", "y", "vx", "vy", "yaw"), rows)
