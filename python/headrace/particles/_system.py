from __future__ import annotations

import pathlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from headrace import _native
from headrace._arrays import Call, cpu_session
from headrace._errors import InputError, warn
from headrace._files import Path, name_or_file, readable_file, writable_file

Reals: TypeAlias = NDArray[np.float64]


def triples(values: ArrayLike, name: str) -> Reals:
    array = np.ascontiguousarray(values, float)
    if array.ndim != 2 or array.shape[1] != 3:
        raise InputError(f"{name} must have rows of three numbers, and has the shape {array.shape}")
    return array


def reals(values: ArrayLike) -> Reals:
    return np.ascontiguousarray(values, float).reshape(-1)


def _names(elements: str | Sequence[str]) -> list[str]:
    return elements.split(",") if isinstance(elements, str) else list(elements)


def _three(counts: int | Sequence[int], name: str) -> list[int]:
    array = np.asarray(counts)
    if array.dtype.kind not in "iu" or array.shape not in ((), (3,)) or np.any(np.abs(array) > 2**30):
        raise InputError(f"{name} must be one whole number or three")
    return [int(count) for count in np.broadcast_to(array, 3)]


@dataclass(repr=False, eq=False)
class System:
    """Atoms in a cell, with their force field. `read`, `from_arrays` and `crystal` make one.

    The positions, velocities, masses and cell may be changed or replaced, and the next job takes them as they
    are. Lengths are in angstroms and times in picoseconds, unless the units are reduced. The cell has an
    edge in each row, and `units` is that of energy.
    """

    __module__ = "headrace.particles"

    positions: Reals
    velocities: Reals | None
    masses: Reals
    cell: Reals
    types: NDArray[np.int32]
    type_names: tuple[str, ...]
    periodic: tuple[bool, bool, bool]
    units: str
    _held: _native.particles.System = field(repr=False)

    def __len__(self) -> int:
        return len(self.types)

    def __repr__(self) -> str:
        return f"<System: {len(self)} atoms of {', '.join(self.type_names)}>"

    @staticmethod
    def read(
        source: Path,
        potential: Path | None = None,
        *,
        elements: str | Sequence[str] = (),
        boundary: str | None = None,
        repeat: int | Sequence[int] = 1,
        cutoff: float | str | None = None,
        tail: bool | None = None,
        epsilon: ArrayLike = (),
        sigma: ArrayLike = (),
        mixing: Literal["geometric", "arithmetic"] | None = None,
        shift: bool = False,
        units: Literal["lj", "metal", "real"] | None = None,
        coordinates: Path | None = None,
        gb: Literal["hct", "obc2"] | None = None,
        pme_tolerance: float | None = None,
    ) -> System:
        """Read LAMMPS's data, extended XYZ, NIST's configuration, or an AMBER topology.

        The potential is a file of Tersoff's parameters, or "lj". The keywords are the flags of
        `headrace particles energy`.
        """
        return _prepare(None, locals())

    @staticmethod
    def from_arrays(
        species: Sequence[str],
        positions: ArrayLike,
        cell: ArrayLike | None = None,
        periodic: bool | Sequence[bool] = True,
    ) -> System:
        """Make one from arrays, as ASE has them. Without a cell it is free.

        It has no force field, and no masses, until `with_potential` gives it those.

        >>> System.from_arrays(["Si", "C"], [[0, 0, 0], [1.1, 1.1, 1.1]], cell=[4.4, 4.4, 4.4])
        <System: 2 atoms of Si, C>
        """
        names = list(dict.fromkeys(map(str, species)))
        flags = [bool(flag) and cell is not None for flag in np.broadcast_to(periodic, 3)]
        made = wrap(_native.particles.atoms(names, [names.index(str(name)) for name in species], flags))
        made.positions = triples(positions, "positions").copy()
        edges = np.ptp(made.positions, axis=0) + 20 if cell is None else np.asarray(cell, float)
        made.cell = np.diag(edges) if edges.ndim == 1 else edges.copy()
        return made

    def with_potential(
        self,
        potential: Path,
        *,
        elements: str | Sequence[str] = (),
        boundary: str | None = None,
        repeat: int | Sequence[int] = 1,
        cutoff: float | str | None = None,
        tail: bool | None = None,
        epsilon: ArrayLike = (),
        sigma: ArrayLike = (),
        mixing: Literal["geometric", "arithmetic"] | None = None,
        shift: bool = False,
        units: Literal["lj", "metal", "real"] | None = None,
    ) -> System:
        """Return a copy with Tersoff's potential or Lennard-Jones's. The arguments are those of `read`.

        >>> argon = crystal("Ar", 2, lattice="fcc", constant=5.26)
        >>> argon.with_potential("lj", epsilon=0.0104, sigma=3.4, units="metal").units
        'eV'
        """
        return _prepare(self, locals())

    def write(self, path: Path) -> None:
        """Save it as LAMMPS's .data, as extended .xyz, or as AMBER's .rst7."""
        _native.particles.write(cpu_session(), unwrap(self), writable_file(path))


def wrap(held: _native.particles.System) -> System:
    members = held.members()
    members["types"].flags.writeable = False
    return System(**members, _held=held)


def unwrap(given: System) -> _native.particles.System:
    if not isinstance(given, System):
        raise TypeError(f"a System is needed, such as System.read(path) gives, not {type(given).__name__}")
    velocities = None if given.velocities is None else triples(given.velocities, "velocities")
    return given._held.with_arrays(
        triples(given.positions, "positions"), velocities, reals(given.masses), triples(given.cell, "cell")
    )


def _prepare(atoms: System | None, given: dict[str, Any]) -> System:
    keywords: dict[str, Any] = dict.fromkeys(("source", "coordinates", "gb", "pme_tolerance")) | given
    potential = keywords["potential"]
    if potential is not None and not (isinstance(potential, str) and potential.lower() == "lj"):
        keywords["potential"] = name_or_file(pathlib.Path(potential))
    for name in ("source", "coordinates"):
        keywords[name] = None if keywords[name] is None else readable_file(keywords[name])
    keywords |= {
        "elements": _names(keywords["elements"]),
        "repeat": _three(keywords["repeat"], "repeat"),
        "tail": None if keywords["tail"] is None else bool(keywords["tail"]),
        "epsilon": reals(keywords["epsilon"]).tolist(),
        "sigma": reals(keywords["sigma"]).tolist(),
    }
    held, notes = _native.particles.prepare(cpu_session(), None if atoms is None else unwrap(atoms), keywords)
    warn(notes)
    return wrap(held)


def crystal(
    elements: str | Sequence[str] = "Si",
    cells: int | Sequence[int] = 4,
    *,
    lattice: Literal["diamond", "fcc", "bcc", "cubic"] = "diamond",
    constant: float | str | None = None,
    film: float | str | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> System:
    """Make a cubic crystal, or with `film` of vacuum on either side one that is free along z.

    It is made on the host, and has no force field until `with_potential` gives it one.

    Examples
    --------
    >>> from headrace.particles import crystal
    >>> crystal(["Si", "C"], (2, 2, 1), film=10).periodic
    (True, True, False)
    """
    keywords = locals() | {"elements": _names(elements), "cells": _three(cells, "cells")}
    return wrap(_native.particles.crystal(Call(keywords).session, keywords))
