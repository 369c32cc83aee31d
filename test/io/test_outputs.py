import errno
import os

import pytest

from social_metrics.core.errors import SocialMetricsError, explained
from social_metrics.core.files import atomic_path
from social_metrics.io.outputs import check_output_file


def test_an_output_may_be_neither_an_input_nor_a_file_of_one(tmp_path):
    path, link = tmp_path / "tracks.csv", tmp_path / "link.csv"
    path.touch()
    link.symlink_to(path)
    for source in (path, link, tmp_path):
        with pytest.raises(SocialMetricsError, match="would overwrite the input"):
            check_output_file(path, source)
    check_output_file(tmp_path / "new" / "new.csv", path)


@pytest.mark.parametrize("name", ["metadata.yaml", "a_1.mcap", "a_0.db3", "a_0.db3.zstd", "A.BAG", "a.bag.active"])
def test_no_part_of_any_bag_is_overwritten(name, tmp_path):
    (tmp_path / name).touch()
    with pytest.raises(SocialMetricsError, match="would overwrite a recording"):
        check_output_file(tmp_path / name)


def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(SocialMetricsError, match="is a device or a pipe"):
        check_output_file(tmp_path / "pipe")


def test_a_full_disk_names_the_output_and_the_remedy(tmp_path):
    with pytest.raises(OSError, match="No space") as failure, atomic_path(tmp_path / "a.csv"):
        raise OSError(errno.ENOSPC, "No space")
    assert explained(failure.value) == f"{tmp_path / 'a.csv'}: No space; free some space, and run the command again"
