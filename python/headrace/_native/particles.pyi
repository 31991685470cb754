from typing import Any, TypeAlias

import numpy as np
from headrace._native import Session
from numpy.typing import NDArray

_Values: TypeAlias = dict[str, Any]
_Reals: TypeAlias = NDArray[np.float64]
_Bodies: TypeAlias = tuple[_Reals, _Reals, _Reals, tuple[str, ...]]

class System:
    def members(self) -> _Values: ...
    def with_arrays(
        self, positions: _Reals, velocities: _Reals | None, masses: _Reals, edges: _Reals
    ) -> System: ...

def prepare(session: Session, atoms: System | None, keywords: _Values) -> tuple[System, list[str]]: ...
def crystal(session: Session, keywords: _Values) -> System: ...
def atoms(names: list[str], types: list[int], periodic: list[bool]) -> System: ...
def write(session: Session, system: System, path: bytes) -> None: ...
def energy(session: Session, system: System, keywords: _Values) -> _Values: ...
def md(
    session: Session,
    system: System,
    settings: dict[str, str],
    protocol: list[dict[str, str]],
    keywords: _Values,
) -> _Values: ...
def read_bodies(session: Session, path: bytes) -> tuple[_Bodies, list[str]]: ...
def plummer(session: Session, count: int, seed: int) -> _Bodies: ...
def nbody(
    session: Session,
    masses: _Reals,
    positions: _Reals,
    velocities: _Reals,
    names: list[str],
    keywords: _Values,
) -> _Values: ...
