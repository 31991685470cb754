import pickle

import headrace
import numpy as np
import pytest
from headrace.terrain import Raster, accumulate, fill, grid
from support import ROOT, command, flags_for

VALLEY = ROOT / "examples" / "terrain" / "valley.asc"
SURVEY = ROOT / "examples" / "terrain" / "survey.csv"


@pytest.mark.parametrize(
    ("job", "source", "keywords"),
    [
        (fill, VALLEY, {"holes": "outlet"}),
        (accumulate, VALLEY, {"exponent": 2, "units": "sca", "weights": VALLEY}),
        (accumulate, VALLEY, {"method": "d8", "algorithm": "indegree"}),
        (grid, SURVEY, {"resolution": 25, "crs": "EPSG:32632", "algorithm": "invdistnn:radius=50:nodata=-1"}),
    ],
)
def test_writes_what_the_command_does(job, source, keywords, device, tmp_path):
    result = pickle.loads(pickle.dumps(job(source, device=device, **keywords)))
    result.write(tmp_path / "python.tif")
    command("terrain", job.__name__, source, *flags_for(keywords), "-o", tmp_path / "command.tif")
    assert (tmp_path / "python.tif").read_bytes() == (tmp_path / "command.tif").read_bytes()
    assert result.device.startswith(device)
    assert result._repr_png_().startswith(b"\x89PNG")


def test_further_rasters(tmp_path):
    flow = accumulate(VALLEY, "d8", directions="esri", streams=100, basins=True)
    assert ((flow.streams.values == 1) == (flow.values >= 100)).all()
    assert flow.basins.values.max() == flow.outlets == np.count_nonzero(flow.directions.values == 0)
    assert np.bincount(flow.basins.values.ravel())[1:].max() == flow.max
    flow.basins.write(tmp_path / "basins.asc")
    read = Raster.read(tmp_path / "basins.asc")
    assert (np.isnan(read) == np.isnan(flow)).all()
    assert read.transform == (612000, 12.5, 0, 5165750, 0, -12.5)
    flow.streams.plot(tmp_path / "streams.svg", "Brooks")
    assert "Brooks" in (tmp_path / "streams.svg").read_text()


def test_gaps_in_arrays():
    heights = np.array([[9, 9, 9], [9, 1, -9999], [9, 9, 9]], "int16")
    for dem in (Raster(heights, nodata=-9999), np.ma.masked_equal(heights, -9999)):
        filled = fill(dem)
        assert (filled.cells_raised, filled.values.dtype, np.isnan(filled.values[1, 2])) == (
            0,
            "float32",
            True,
        )
    with pytest.warns(headrace.InputWarning, match="-9999"):
        fill(heights)
    assert heights[1, 2] == -9999


def test_takes_columns_of_a_frame_and_skips_the_empty():
    frame = pytest.importorskip("pandas").DataFrame({"zinc": [10, None, 20], "x": [0.5, 1, 2.5], "y": 0.5})
    with pytest.warns(headrace.InputWarning, match="empty value: 1"):
        assert grid(frame, z="zinc", resolution=1).values.tolist() == [[10, 15, 20]]


def test_changed_values_are_not_rounded_to_their_files_type(tmp_path):
    Raster([[1, 2]], cell_size=1).write(tmp_path / "whole.asc")
    raster = Raster.read(tmp_path / "whole.asc")
    raster.values += 0.25
    filled = fill(tmp_path / "whole.asc")
    filled.values += 0.25
    for changed in (raster, fill(raster), filled):
        changed.write(tmp_path / "changed.tif")
        assert Raster.read(tmp_path / "changed.tif").values.tolist() == [[1.25, 2.25]]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: fill([1, 2]), "2 dimensions"),
        (lambda: fill([[1, np.inf]]), "column 1"),
        (lambda: accumulate([[1, 2]], weights=[[1], [2]]), "must have 2 by 1"),
        (lambda: accumulate([[1, 2]], "dinf"), "d8, mfd"),
        (lambda: grid([[0, 0], [1, 1]]), "3 columns"),
        (lambda: grid(SURVEY, outsize=(2.5, 1)), "whole numbers"),
        (lambda: grid(SURVEY, txe=(1, 2, 3)), "two numbers"),
        (lambda: Raster([[1]], cell_size=(30, -30)), "above 0"),
        (lambda: Raster([[1]]).write("a.png"), "no format"),
    ],
)
def test_says_what_is_wrong(call, words):
    with pytest.raises(headrace.InputError, match=words):
        call()


def test_results_stay_on_the_gpu(cupy, tmp_path):
    points = np.loadtxt(SURVEY, delimiter=",", skiprows=1)
    rain = np.arange(256.0 * 256).reshape(256, 256)
    flow = accumulate(grid(cupy.asarray(points)), weights=rain, basins=True)
    assert isinstance(flow.values, cupy.ndarray)
    assert isinstance(flow.basins.values, cupy.ndarray)
    flow.write(tmp_path / "flow.tif")
    assert (Raster.read(tmp_path / "flow.tif").values == accumulate(grid(points), weights=rain).values).all()
