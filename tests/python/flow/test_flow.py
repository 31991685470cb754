import struct
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import headrace
import numpy as np
import pytest
from headrace import flow
from headrace.terrain import Raster

EXAMPLES = Path(__file__).parents[3] / "examples/flow"
GULLY = EXAMPLES / "gully.asc"


def read_image(path):
    head, _, rest = path.read_bytes().partition(b'<AppendedData encoding="raw">\n_')
    image = ElementTree.fromstring(head + b"</VTKFile>").find("ImageData")
    arrays = {}
    for array in image.find("Piece/CellData"):
        start = int(array.get("offset")) + 8
        (size,) = struct.unpack("Q", rest[start - 8 : start])
        values = np.frombuffer(rest[start : start + size], array.get("type").lower())
        arrays[array.get("Name")] = values.reshape(-1, int(array.get("NumberOfComponents")))
    return image.attrib, arrays


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("boundary", "mode"), [("periodic", "wrap"), ("reflecting", "symmetric")])
def test_stencil_has_numpys_bytes(dtype, boundary, mode):
    start = np.random.default_rng(1).random((37, 150)).astype(dtype)[:, ::-1]
    u = start
    for _ in range(11):
        p = np.pad(u, 1, mode)
        u = u + 0.1 * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * u)
    found = flow.stencil(
        start, "u + 0.1 * (u[-1,0] + u[1,0] + u[0,-1] + u[0,1] - 4 * u)", 11, boundary=boundary
    )
    assert found.values.dtype == dtype
    np.testing.assert_array_equal(found.values, u)


def test_stencil_takes_several_fields_and_leaves_them_alone(tmp_path):
    fields = {"a": np.array([1.0, 2]), "b": [10, 20]}
    found = flow.stencil(fields, "a = b; b = a + 1", 3, probes=[[1]], plot=tmp_path / "a.svg")
    assert (found.fields["a"].tolist(), found.fields["b"].tolist()) == ([11, 21], [3, 4])
    assert fields["a"].tolist() == [1, 2]
    assert found.probes.a_1.tolist() == [2, 20, 3, 21]
    assert "<svg" in (tmp_path / "a.svg").read_text()
    with pytest.raises(flow.BlowUpError, match="ceased to be finite"):
        flow.stencil([1.0], "1e200 * u", 2)
    with pytest.raises(headrace.InputError, match="one shape"):
        flow.stencil({"a": [1], "b": [1, 2]}, "a = b")


@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_stencil_keeps_an_array_on_its_gpu(library):
    module = pytest.importorskip(library)
    if not any(gpu.problem is None for gpu in headrace.devices().gpus):
        pytest.skip("no GPU")
    start = np.random.default_rng(2).random((40, 300))
    given = module.tensor(start, device="cuda") if library == "torch" else module.asarray(start)
    found = flow.stencil(given, "(u[-1,0] + u[0,1]) * 0.49", 20)
    assert found.device == "gpu:0"
    assert (
        found.values.tolist()
        == flow.stencil(start, "(u[-1,0] + u[0,1]) * 0.49", 20, device="cpu").values.tolist()
    )


@pytest.mark.parametrize("solve", [flow.lbm, flow.incompressible])
def test_case_gives_what_it_writes_for_paraview(solve, tmp_path):
    settings = {"grid.cells": np.array([220, 41]), "time.end": 0.1, "output": {"average_from": 0.05}}
    found = solve(EXAMPLES / "cylinder.toml", settings, sample=[[0, 0.205]], output=tmp_path)
    image, arrays = read_image(tmp_path / "fields.vti")
    assert image["WholeExtent"] == "0 220 0 41 0 0"
    np.testing.assert_array_equal(arrays["velocity"].T[:2].reshape(2, 41, 220), found.velocity)
    np.testing.assert_array_equal(arrays["pressure_mean"].reshape(41, 220), found.mean_pressure)
    assert arrays["solid"].sum() == found.solid.sum() == 80
    assert found.samples.u[0] == pytest.approx(1.5 * np.sin(np.pi * 0.05) ** 2)
    assert found.obstacles[0].drag == found.history.cylinder_drag[-1] > 0


def test_case_may_be_a_dict():
    case = {"domain": {"size": [1, 1]}, "grid.cells": (8, 8), "fluid.viscosity": 1e-1, "time.end": 0.1}
    boxes = [
        {"shape": "box", "min": [0, 0], "max": [0.5, 0.25], "name": 'é "1"'},
        {"shape": "circle", "center": [9, 9], "radius": 1},
    ]
    with pytest.warns(headrace.InputWarning, match="'obstacle2' has no cell"):
        found = flow.lbm(case | {"obstacle": boxes})
    assert (found.solid[:2, :4].all(), found.solid.sum(), found.obstacles[0].name) == (True, 8, 'é "1"')
    with pytest.raises(headrace.InputError, match=r"did you mean 'time\.end'"):
        flow.lbm(case, {"time.ende": 1})


def test_flood_starts_in_motion():
    found = flow.flood(np.zeros((41, 41)), 0.2, depth=1, east_velocity=-2, north_velocity=np.ones((41, 41)))
    assert (found.u.values[20, 20], found.v.values[20, 20]) == pytest.approx((-2, 1))


def test_flood_takes_every_source(tmp_path):
    found = flow.flood(
        GULLY,
        60,
        manning=np.full((60, 40), 0.04),
        edges={"south": "free"},
        stages={("west", 0, 30): 501.0},
        inflows={(200, 560): [(0, 0), (60, 20)], ("north", 180, 220): 2},
        rain=36,
        infiltration=3.6,
        gauges={"top": (200, 560)},
        gauge_every=20,
        snapshot_every=60,
        output=tmp_path,
    )
    assert found.rain == pytest.approx(1e-5 * 60 * 240000)
    assert found.infiltration == pytest.approx(found.rain / 10)
    assert found.inflow > 720
    assert abs(found.balance_error) < 1e-9
    assert found.gauges.time.tolist() == [0, 20, 40, 60]
    written = Raster.read(tmp_path / "max_depth.tif")
    np.testing.assert_array_equal(written.values, found.peak_depth.values)
    assert written.transform == found.depth.transform == (0, 10, 0, 600, 0, -10)
    np.testing.assert_allclose(
        read_image(tmp_path / "fields_0001.vti")[1]["depth"].reshape(60, 40)[::-1], found.depth.values, 1e-6
    )
    with pytest.raises(headrace.InputError, match="manning"):
        flow.flood(GULLY, 1, manning=np.ones((2, 2)))


def test_debris_takes_polygons_or_a_raster():
    first = flow.debris(GULLY, EXAMPLES / "slab.json", thickness=1, mu=0.3, xi=500)
    assert first.stopped
    assert first.max_pressure == pytest.approx(200 * first.max_speed**2)
    assert first.volume_final == pytest.approx(first.volume_initial, rel=1e-13)
    mask = np.zeros((60, 40))
    mask[50, 20] = 7
    with pytest.warns(headrace.InputWarning, match="has not moved"):
        assert flow.debris(GULLY, mask, thickness=0.5, mu=0.3).volume_final == pytest.approx(50, rel=1e-3)
    with pytest.raises(headrace.InputError, match="coulomb has no xi"):
        flow.debris(GULLY, mask, friction="coulomb", mu=0.3, xi=1)
