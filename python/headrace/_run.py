from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from headrace._errors import warn
from headrace._files import writable_file
from headrace._table import Table


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    steps: int
    time: float
    device: str

    def __repr__(self) -> str:
        figures = "".join(
            f", {name} {value:.6g}" for name, value in vars(self).items() if isinstance(value, float)
        )
        return f"<{type(self).__name__}: {self.steps} steps{figures}>"


def with_paths(keywords: dict[str, Any]) -> dict[str, Any]:
    return keywords | {
        name: writable_file(keywords[name]) for name in ("output", "plot") if keywords[name] is not None
    }


def finished(figures: dict[str, Any], *tables: str) -> dict[str, Any]:
    """Gives the warnings, and makes the tables."""
    warn(figures.pop("warnings"))
    return figures | {name: Table(figures[name], figures["device"]) for name in tables}
