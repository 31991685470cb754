from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from headrace import _native
from headrace._arrays import Call
from headrace._errors import Error, InputError
from headrace._files import Path, readable_file, writable_file
from headrace._run import Run, finished, with_paths
from headrace._table import Table
from headrace.particles._system import Reals, System, unwrap, wrap


class BlowUpError(Error, ArithmeticError):
    """Atoms or bodies have met, or a force has ceased to be finite. The message says which, and when."""

    __module__ = "headrace.particles"


class Energy(NamedTuple):
    """The potential energy, its terms, the virial as a 3 x 3 array, and a row of force for each atom."""

    energy: float
    terms: dict[str, float]
    virial: Reals
    forces: Reals
    kinetic: float
    units: str
    device: str


class Conductivity(NamedTuple):
    """In W/(m K), with standard errors. An axis that was not measured has NaN."""

    mean: float
    error: float
    by_axis: Reals
    errors_by_axis: Reals
    running: Table


@dataclass(frozen=True, repr=False, eq=False)
class Dynamics(Run):
    """The system at the end, with its terms, and the thermo table."""

    __module__ = "headrace.particles"

    seed: int
    system: System
    terms: dict[str, float]
    thermo: Table
    max_force: float | None
    converged: bool
    conductivity: Conductivity | None


def energy(
    system: System,
    *,
    precision: Literal["mixed", "double"] = "double",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Energy:
    """Compute a system's energy, virial and forces. Nothing is constrained.

    Examples
    --------
    >>> from headrace.particles import System, energy
    >>> energy(System.from_arrays(["Ar", "Ar"], [[0, 0, 0], [1, 0, 0]]).with_potential("lj")).forces[1]
    array([24.,  0.,  0.])
    """
    keywords = dict(locals())
    return Energy(**_native.particles.energy(Call(keywords).session, unwrap(system), keywords))


def _as_text(stage: Mapping[str, Any]) -> dict[str, str]:
    return {
        key: ",".join(map(str, np.atleast_1d(np.asarray(value, object))))
        for key, value in stage.items()
        if value is not None
    }


def md(
    system: System,
    *,
    protocol: Path | Sequence[Mapping[str, Any]] | None = None,
    constraints: Literal["none", "water", "hydrogen"] = "hydrogen",
    hydrogen_mass: float | None = None,
    seed: int | None = None,
    thermo_every: int = 100,
    trajectory: Path | None = None,
    trajectory_every: int = 1000,
    unwrapped: bool = False,
    thickness: float | None = None,
    skin: float | None = None,
    precision: Literal["mixed", "double"] = "mixed",
    output: Path | None = None,
    resume: bool = False,
    checkpoint_every: float = 600,
    plot: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
    **stage: Any,
) -> Dynamics:
    """Run molecular dynamics, or minimise the energy. The given system is left as it is.

    Parameters
    ----------
    protocol
        A TOML file, or a dict of keys for each stage.
    **stage
        Without a protocol, the flags of the command's stages: `steps`, `dt="2fs"`, `temperature=300`,
        `pressure="1bar"`, `minimise`, `equilibrate` and the rest. See docs/particles/md.md.
    constraints, hydrogen_mass, seed, thermo_every, trajectory, trajectory_every, unwrapped, thickness, skin
        As the flags of `headrace particles md`.
    output, resume, checkpoint_every, plot
        See `help(headrace.particles)`.
    device, threads, max_memory
        See `help(headrace)`.

    Examples
    --------
    >>> from headrace.particles import System, md
    >>> apart = System.from_arrays(["Ar", "Ar"], [[0, 0, 0], [1.5, 0, 0]]).with_potential("lj")
    >>> pair = md(apart, minimise=500)
    >>> pair.converged, round(pair.terms["lj"], 4)
    (True, -1.0)
    """
    keywords = with_paths(locals())
    if protocol is not None and _as_text(stage):
        raise InputError(f"with a protocol, {next(iter(stage))} belongs in its stages")
    stages: list[dict[str, str]] = []
    if isinstance(protocol, Sequence) and not isinstance(protocol, str):
        stages, keywords["protocol"] = [_as_text(each) for each in protocol], None
    elif protocol is not None:
        keywords["protocol"] = readable_file(protocol)
    keywords["trajectory"] = None if trajectory is None else writable_file(trajectory)
    figures = finished(
        _native.particles.md(Call(keywords).session, unwrap(system), _as_text(stage), stages, keywords),
        "thermo",
    )
    if figures["conductivity"] is not None:
        mean, error, (values, errors), running = figures["conductivity"]
        figures["conductivity"] = Conductivity(mean, error, values, errors, Table(running, figures["device"]))
    return Dynamics(system=wrap(figures.pop("system")), **figures)
