import numpy as np
import pytest
from shapely import geometry

from social_metrics.legibility.polygons import Polygon, rounding
from social_metrics.legibility.roadmap import Roadmap


@pytest.mark.parametrize("scale", [0.01, 10, 1e6])
def test_of_20000_grazing_segments_none_is_blocked_and_all_are_once_they_cut_deeper_than_rounding(scale):
    random = np.random.default_rng(0)
    for _ in range(100):
        triangle = Polygon(random.uniform(-scale, scale, (3, 2)))
        first, second, third = triangle.corners
        # Along an edge and past its ends, in line with it but for rounding.
        starts, ends = (first + random.uniform(*share, (200, 1)) * (second - first) for share in ((-1, 0.4), (0.6, 2)))
        roadmap, depth = Roadmap([triangle]), 10 * rounding(starts, ends, triangle.corners)
        inward = (third - first) * depth / -triangle.beyond_edges(third[None])[0, 0]
        assert np.isfinite(roadmap.legs(starts[:5], ends)).all()
        assert np.isinf(roadmap.legs(starts[:5] + inward, ends + inward)).all()
        assert not triangle.is_entered_along(np.stack([starts, ends], axis=1).reshape(-1, 2))
        assert triangle.is_entered_along(np.array([starts[0], ends[0]]) + inward)


def test_separation_agrees_with_shapely_on_a_grid_with_shared_points():
    random = np.random.default_rng(1)
    polygon = Polygon(np.array([[-1, -1], [2, 0], [1, 2], [-1, 1]], dtype=float))
    starts, ends = random.integers(-3, 4, (2, 1000, 2)).astype(float)
    shapes = (
        geometry.LineString([a, b]) if (a != b).any() else geometry.Point(a) for a, b in zip(starts, ends, strict=True)
    )
    expected = [polygon.shape.relate_pattern(shape, "T********") for shape in shapes]
    assert (polygon.separation(starts, ends) < -rounding(starts)).tolist() == expected
