import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transforms3d.euler import euler2mat, euler2quat

from social_metrics.core.frames import Link, MissingMounting, Mountings, Transform
from social_metrics.core.settings import Settings

angles = st.floats(-math.pi, math.pi)


@given(angles, angles, angles)
def test_rotations_agree_with_transforms3d(roll, pitch, yaw):
    expected = euler2mat(roll, pitch, yaw, "sxyz")
    w, *xyz = 3 * euler2quat(roll, pitch, yaw, "sxyz")
    assert np.allclose(Transform.from_pose((0, 0, 0, roll, pitch, yaw)).rotation, expected)
    assert np.allclose(Transform.from_quaternion((0, 0, 0), (*xyz, w)).rotation, expected)


def link(parent, child, *pose):
    return Link(parent, child, Transform.from_pose(pose))


def test_a_mounting_is_found_up_and_down_the_tree():
    mountings = Mountings(Settings())
    mountings.add(
        [link("footprint", "base_link", 0, 0, 0.2, 0, 0, 0), link("footprint", "mast", 1, 0, 1, 0, 0, math.pi / 2)]
    )
    mountings.add([link("mast", "lidar", 0.5, 0, 0, 0, 0, 0)])
    assert mountings.of("lidar", "/lidar").apply(np.array([1.0, 0, 0])) == pytest.approx([1, 1.5, 0.8])


def test_the_settings_win_over_static_transforms():
    mountings = Mountings(Settings().changed({"mountings.lidar": [0, 0, 2, 0, 0, 0]}))
    mountings.add([link("base_link", "lidar", 0, 0, 1, 0, 0, 0)])
    assert mountings.of("lidar", "lidar").translation[2] == 2


def test_a_missing_or_looping_chain_names_both_frames():
    mountings = Mountings(Settings())
    mountings.add([link("a", "laser", 0, 0, 0, 0, 0, 0), link("laser", "a", 0, 0, 0, 0, 0, 0)])
    with pytest.raises(MissingMounting, match=r"'base_link' to 'laser'.*mountings\.scanner"):
        mountings.of("scanner", "laser")
