"""NavWareSet's runs as track tables, scored by the command."""

from social_metrics.cli.main import main
from social_metrics.io.tables import write_table
from testbed.navwareset import runs


def scored_navwareset(folder, scenario):
    """The results folders of the non-compliant planner's runs, and of the compliant one's."""
    tables = {False: [], True: []}
    for run in runs(scenario):
        tracks = {"robot": run.trajectories.robot, **run.trajectories.people}
        rows = [(t, name, *at) for name, track in tracks.items() for t, at in zip(track.t, track.position, strict=True)]
        tables[run.compliant].append(folder / "tracks" / f"{run.name}.csv")
        write_table(tables[run.compliant][-1], ("t", "id", "x", "y"), rows)
    folders = [folder / "non_compliant", folder / "compliant"]
    for inputs, output in zip(tables.values(), folders, strict=True):
        assert main(["score", *map(str, inputs), "-o", str(output)]) == 0
    return folders
