from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from numpy.typing import ArrayLike

from headrace import _native
from headrace._arrays import Call, cpu_session
from headrace._errors import warn
from headrace._files import Path, readable_file
from headrace._run import Run, finished, with_paths
from headrace._seed import seed_or_new
from headrace._table import Table
from headrace.particles._system import Reals, reals, triples


class Bodies(NamedTuple):
    """A mass of 0 makes a test particle."""

    masses: Reals
    positions: Reals
    velocities: Reals
    names: tuple[str, ...] = ()

    @staticmethod
    def read(path: Path) -> Bodies:
        """Read a table with the columns m, x, y, z, vx, vy and vz, and maybe name."""
        members, notes = _native.particles.read_bodies(cpu_session(), readable_file(path))
        warn(notes)
        return Bodies(*members)


@dataclass(frozen=True, repr=False, eq=False)
class Orbits(Run):
    """The bodies at the end, and the energy with its relative change, also at each snapshot."""

    __module__ = "headrace.particles"

    bodies: Bodies
    energy: float
    energy_error: float
    energies: Table


def plummer(
    count: int,
    seed: int | None = None,
    *,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Bodies:
    """Draw a star cluster in equilibrium. G and the whole mass are 1, and the energy is about -1/4.

    Examples
    --------
    >>> from headrace.particles import plummer
    >>> plummer(100, seed=1).positions.shape
    (100, 3)
    """
    return Bodies(*_native.particles.plummer(Call(locals()).session, count, seed_or_new(seed)))


def nbody(
    bodies: Path | Bodies | tuple[ArrayLike, ArrayLike, ArrayLike],
    until: float,
    *,
    gravity: float = 1,
    softening: float = 0,
    algorithm: Literal["hermite", "leapfrog"] | None = None,
    dt: float | None = None,
    accuracy: float | None = None,
    precision: Literal["single", "double"] = "double",
    snapshot_every: float | None = None,
    output: Path | None = None,
    resume: bool = False,
    checkpoint_every: float = 600,
    plot: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Orbits:
    """Follow bodies under the gravity of all pairs.

    Parameters
    ----------
    bodies
        A file, or the masses, the positions and the velocities.
    until, gravity, softening, algorithm, dt, accuracy, precision, snapshot_every
        As the flags of `headrace particles nbody`.
    output, resume, checkpoint_every, plot
        See `help(headrace.particles)`.
    device, threads, max_memory
        See `help(headrace)`.

    Examples
    --------
    >>> from math import pi
    >>> from headrace.particles import nbody
    >>> circle = [1, 0], [[0, 0, 0], [1, 0, 0]], [[0, 0, 0], [0, 1, 0]]
    >>> nbody(circle, until=pi).bodies.positions[1, 0].round(8)
    np.float64(-1.0)
    """
    keywords = with_paths(locals())
    given = bodies if isinstance(bodies, tuple | list) else Bodies.read(bodies)
    names = list(given.names) if isinstance(given, Bodies) else []
    arrays = reals(given[0]), triples(given[1], "positions"), triples(given[2], "velocities")
    figures = finished(_native.particles.nbody(Call(keywords).session, *arrays, names, keywords), "energies")
    return Orbits(bodies=Bodies(*figures.pop("bodies")), **figures)
