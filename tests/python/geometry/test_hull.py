import json
import pickle

import headrace
import numpy as np
import pytest
from headrace.geometry import hull, hulls
from support import ROOT, command

BRACKET = ROOT / "examples" / "geometry" / "bracket.xyz"


def cloud(count, dim, seed=0):
    return np.random.default_rng(seed).normal(size=(count, dim))


@pytest.mark.parametrize("dim", [2, 3])
def test_has_the_fields_of_scipy(dim, device):
    points = cloud(500, dim)
    ours = hull(points, check=True, device=device)
    theirs = pytest.importorskip("scipy.spatial").ConvexHull(points)
    for name in (
        "points",
        "npoints",
        "ndim",
        "nsimplex",
        "min_bound",
        "max_bound",
        "volume",
        "area",
        "coplanar",
    ):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-12, err_msg=name)
    assert ours.vertices.tolist() == np.roll(theirs.vertices, -theirs.vertices.argmin()).tolist()

    def facets(found):
        return {
            frozenset(simplex): (
                {
                    point: frozenset(found.simplices[other])
                    for point, other in zip(simplex, beyond, strict=True)
                },
                plane.round(9).tolist(),
            )
            for simplex, beyond, plane in zip(found.simplices, found.neighbors, found.equations, strict=True)
        }

    assert facets(ours) == facets(theirs)


def test_takes_and_writes_files_as_the_command_does(tmp_path):
    found = pickle.loads(pickle.dumps(hull(BRACKET)))
    assert found.volume == json.loads(command("geometry", "hull", BRACKET, "--json"))["volume"]
    assert sorted(map(len, found.merge_coplanar())) == [4, 4, 4, 4, 4, 5, 5]
    found.write(tmp_path / "hull.off", merge_coplanar=True)
    assert (tmp_path / "hull.off").read_text() == command("geometry", "hull", BRACKET, "--merge-coplanar")
    assert hull([BRACKET, str(BRACKET)], dim=2).volume == hull(found.points, dim=2).volume == 800


def test_many_clouds():
    clouds = [cloud(10 + seed, 3, seed) for seed in range(20)]
    many = hulls(clouds)
    assert many.volume.tolist() == [hull(each).volume for each in clouds]
    assert (many[-1].simplices == hull(clouds[-1]).simplices).all()
    assert [each.npoints for each in many[:2]] == [10, 11]
    stacked = np.stack([each[:10] for each in clouds])
    assert (hulls(stacked).area == hulls(stacked.reshape(-1, 3), range(0, 201, 10)).area).all()
    assert len(hulls([])) == 0


def test_says_what_is_flat_or_wrong():
    with pytest.warns(headrace.InputWarning, match="collinear") as caught:
        line = hull([[0, 0], [1, 1], [2, 2]])
    assert caught[0].filename == __file__
    assert (line.span, line.vertices.tolist(), line.simplices.shape) == (1, [0, 2], (0, 2))
    for points, keywords, words in [
        (cloud(5, 4), {}, "2 or 3 columns"),
        (cloud(5, 2), {"dim": 3}, "3 columns"),
        ([[0, 1], [np.nan, 2]], {}, "index 1"),
        (cloud(5, 3), {"z": 2}, "for points in files"),
        (BRACKET, {"z": "height"}, "no column 'height'"),
    ]:
        with pytest.raises(headrace.InputError, match=words):
            hull(points, **keywords)


def test_results_are_where_the_points_are(torch, device):
    points = torch.from_numpy(cloud(3000, 3)).to("cuda" if device == "gpu" else "cpu")
    found = hull(points, check=True)
    assert found.simplices.device == found.equations.device == points.device
    assert found.vertices.tolist() == hull(cloud(3000, 3)).vertices.tolist()
    assert hulls(points.reshape(30, 100, 3)).volume.device == points.device
