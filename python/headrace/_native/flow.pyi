from typing import Any, TypeAlias

from headrace._native import Array, Session

_Values: TypeAlias = dict[str, Any]

def stencil(
    session: Session,
    arrays: list[Array],
    names: list[str],
    edges: list[str],
    probes: list[list[int]],
    keywords: _Values,
) -> _Values: ...
def run_case(
    session: Session, is_lbm: bool, settings: list[str], samples: list[list[float]], keywords: _Values
) -> _Values: ...
def flood(session: Session, keywords: _Values) -> _Values: ...
def debris(session: Session, keywords: _Values) -> _Values: ...
def has_polygons(path: bytes) -> bool: ...
