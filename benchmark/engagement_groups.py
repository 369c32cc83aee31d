"""Group F1 of `social-metrics engagement`, with its defaults, on public labels and on synthetic dense rooms."""

import tempfile
from pathlib import Path

from testbed.gatherings import cocktail_party, dense_room, eth_ucy, found_by_command, group_f1
from testbed.recordings import FOLDER


def datasets():
    if FOLDER.is_dir():
        yield "cocktail_party", cocktail_party(FOLDER / "fformations" / "cocktail_party")
        for name in ("eth", "zara01", "students03"):
            yield name, eth_ucy(FOLDER / "eth_ucy" / name)
    else:
        print("The public recordings are absent; SOCIAL_METRICS_DATA names the folder that holds them.")
    yield "18 people in 30 m2", dense_room(10)
    yield "18 people in 16 m2", dense_room(11, area=16)
    yield "facings off by 46 degrees", dense_room(12, yaw_noise=0.8)
    yield "facings in four directions", dense_room(13, directions=4)


def main():
    print(f"{'':38}F1 at 2/3   exact   pooled over frames: at 2/3   exact")
    for name, frames in datasets():
        for options in ([], ["--causal"]):
            with tempfile.TemporaryDirectory() as folder:
                found = found_by_command(frames, Path(folder), *options)
            scores = [group_f1(frames, found, overlap, pooled) for pooled in (False, True) for overlap in (2 / 3, 1)]
            print("{:38}{:9.3f}{:8.3f}{:29.3f}{:8.3f}".format(" ".join([name, *options]), *scores))


if __name__ == "__main__":
    main()
