import struct
from pathlib import Path

import headrace
import numpy as np
import pytest
from headrace import particles
from scipy.io import netcdf_file

EXAMPLES = Path(__file__).parents[3] / "examples/particles"
SILICON = EXAMPLES / "Si.tersoff"


def water(**keywords):
    return particles.System.read(EXAMPLES / "waters.prmtop", coordinates=EXAMPLES / "waters.rst7", **keywords)


def test_jobs_take_the_arrays_as_they_are():
    system = particles.crystal("Si", 1).with_potential(SILICON)
    before = particles.energy(system)
    assert before.energy / 8 == pytest.approx(-4.6296, abs=1e-4)
    system.positions[3, 0] += 1e-3
    after = particles.energy(system)
    assert after.energy - before.energy == pytest.approx(-after.forces[3, 0] * 1e-3 / 2, rel=1e-3)
    same = particles.System.from_arrays(["Si"] * 8, system.positions, system.cell).with_potential(SILICON)
    assert particles.energy(same).energy == after.energy
    assert same.masses[0] == 28.0855
    system.positions = system.positions[1:]
    with pytest.raises(headrace.InputError, match="each of the 8 atoms"):
        particles.energy(system)


def test_a_protocol_is_a_file_a_list_or_keywords(tmp_path):
    system = water(cutoff="0.6nm")
    stages = [{"minimise": 5}, {"steps": 20, "dt": "1fs", "temperature": 300, "pressure": [1, 2, 3]}]
    (tmp_path / "p.toml").write_text(
        "[[stage]]\nminimise = 5\n"
        '[[stage]]\ntime = "20fs"\ndt = "1fs"\ntemperature = 300\npressure = [1, 2, 3]\n'
    )
    runs = [
        particles.md(system, seed=1, **keywords)
        for keywords in ({"protocol": stages}, {"protocol": tmp_path / "p.toml"}, stages[0] | stages[1])
    ]
    assert all(np.array_equal(run.system.positions, runs[0].system.positions) for run in runs)
    assert list(runs[0].thermo.step) == [0, 0, 0, 20]
    assert not np.array_equal(runs[0].system.cell, system.cell)
    with pytest.raises(headrace.InputError, match="did you mean 'temperature'"):
        particles.md(system, temprature=300)
    with pytest.raises(particles.BlowUpError, match=r"of WAT \d+\).* at step"):
        particles.md(system, dt="50fs")


def read_dcd(path):
    data, records = path.read_bytes(), []
    while data:
        (size,) = struct.unpack("i", data[:4])
        assert data[4 + size : 8 + size] == data[:4]
        records.append(data[4 : 4 + size])
        data = data[8 + size :]
    assert struct.unpack("4si", records[0][:8]) == (b"CORD", (len(records) - 3) // 4)
    return np.frombuffer(records[-4])[[0, 2, 5]], np.transpose(
        [np.frombuffer(axis, "f") for axis in records[-3:]]
    )


def read_netcdf(path):
    with netcdf_file(path, mmap=False) as file:
        assert file.Conventions == b"AMBER"
        assert file.variables["time"][:] == pytest.approx([0, 0.01, 0.02])
        return file.variables["cell_lengths"][-1], file.variables["coordinates"][-1]


def read_dump(path):
    lines = path.read_text().split("ITEM: TIMESTEP\n")[-1].splitlines()
    return np.diff(np.loadtxt(lines[4:7]))[:, 0], np.loadtxt(lines[8:])[:, 2:]


def read_xyz(path):
    lines = path.read_text().splitlines()[-196:]
    return np.array(lines[0].split('"')[1].split(), float)[::4], np.loadtxt(lines[1:], usecols=(1, 2, 3))


@pytest.mark.parametrize(
    ("name", "read"), [("a.dcd", read_dcd), ("a.nc", read_netcdf), ("a.dump", read_dump), ("a.xyz", read_xyz)]
)
def test_a_trajectory_ends_with_whole_molecules_in_the_cell(tmp_path, name, read):
    system = water(cutoff=6)
    system.positions += 100
    run = particles.md(system, steps=10, trajectory=tmp_path / name, trajectory_every=5)
    lengths, positions = read(tmp_path / name)
    assert lengths == pytest.approx(np.diag(system.cell))
    molecules = run.system.positions.reshape(-1, 3, 3)
    wrapped = molecules - np.floor(molecules.mean(axis=1, keepdims=True) / lengths) * lengths
    assert positions == pytest.approx(wrapped.reshape(-1, 3), abs=2e-6)


def test_the_conductivity_of_a_film(tmp_path):
    film = particles.crystal("Si", 2, film=10).with_potential(SILICON)
    with pytest.warns(UserWarning, match="the mean while it was measured"):
        run = particles.md(
            film,
            equilibrate=100,
            temperature=500,
            conductivity="green-kubo",
            correlation_time="0.1ps",
            steps=1100,
            thickness=10.9,
            plot=tmp_path / "a.svg",
        )
    assert np.isnan(run.conductivity.by_axis[2])
    assert run.conductivity.mean == pytest.approx(run.conductivity.by_axis[:2].mean())
    assert run.conductivity.running.time[-1] == pytest.approx(0.1)
    assert "conductivity" in (tmp_path / "a.svg").read_text()


def test_the_conductivity_is_refused_across_a_vacuum(tmp_path):
    particles.crystal("Si", 2, film=10).write(tmp_path / "film.data")
    film = particles.System.read(tmp_path / "film.data", potential=SILICON)
    with pytest.raises(ValueError, match="the vacuum along z"):
        particles.md(film, temperature=300, conductivity="green-kubo", correlation_time="0.1ps", steps=1100)


def test_three_bodies_come_round_their_figure_of_eight():
    start = particles.Bodies.read(EXAMPLES / "eight.csv")
    orbits = particles.nbody(start, 6.32591398, snapshot_every=2)
    assert orbits.bodies.positions == pytest.approx(start.positions, abs=1e-7)
    assert orbits.bodies.names == ("a", "b", "c")
    assert list(orbits.energies.time[:4]) == [0, 2, 4, 6]
    assert particles.nbody(particles.plummer(2000, 1), 0).energy == pytest.approx(-0.25, abs=0.015)
