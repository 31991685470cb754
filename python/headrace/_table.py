"""Results in columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from headrace import _native

_ROWS_AT_EACH_END = 5
_WIDEST_CELL = 40


class Table(dict[str, "NDArray[Any]"]):
    """A dict of columns, each a NumPy array, which `pandas.DataFrame(table)` takes as it is.

    A column is also an attribute. As with any dict, `len` counts the columns: `num_rows` counts the rows. A
    table without rows is false. `device` tells where it was computed.

    >>> import headrace
    >>> table = headrace.seq.find("GAT", {"read": "GATTACAGAT"}, strand="forward")
    >>> table.num_rows, table.start
    (2, array([1, 8]))
    >>> next(table.rows())
    {'record': 'read', 'pattern': 'GAT', 'strand': '+', 'start': 1, 'end': 3, 'distance': 0}
    """

    def __init__(self, columns: Mapping[str, NDArray[Any]], device: str = "cpu") -> None:
        super().__init__(columns)
        self.device = device

    @property
    def num_rows(self) -> int:
        """How long each column is."""
        return len(next(iter(self.values()), ()))

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each row, as a dict of plain Python values."""
        step = 4096
        for first in range(0, self.num_rows, step):
            for row in zip(*(column[first : first + step].tolist() for column in self.values()), strict=True):
                yield dict(zip(self, row, strict=True))

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in self:
            raise AttributeError(f"there is no column {name!r} among {', '.join(self)}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __bool__(self) -> bool:
        return self.num_rows > 0

    def __eq__(self, other: object) -> bool:
        import numpy as np

        if not isinstance(other, Table):
            return NotImplemented
        return self.keys() == other.keys() and all(
            np.array_equal(column, other[name], equal_nan=column.dtype.kind == other[name].dtype.kind == "f")
            for name, column in self.items()
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        count = self.num_rows
        columns = [_show(name, column) for name, column in self.items()]
        lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
        return "\n".join([*lines, f"[{count} {'row' if count == 1 else 'rows'}]"])


def shorten(text: str) -> str:
    """Cut a text to a width that suits a `repr`."""
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 3] + "..."


def _show(name: str, column: NDArray[Any]) -> list[str]:
    values = (
        column.tolist()
        if len(column) <= 2 * _ROWS_AT_EACH_END
        else ([*column[:_ROWS_AT_EACH_END].tolist(), "...", *column[-_ROWS_AT_EACH_END:].tolist()])
    )
    cells = [name, *(f"{value:.6g}" if isinstance(value, float) else _printable(value) for value in values)]
    width = max(map(len, cells))
    return [cell.ljust(width) if column.dtype.kind == "O" else cell.rjust(width) for cell in cells]


def _printable(value: object) -> str:
    text = str(value)
    return shorten(text if text.isprintable() else repr(text)[1:-1])


def table_of(result: _native.Table) -> Table:
    import numpy as np

    # The view turns C's `long long` into NumPy's usual int64.
    columns = {
        name: np.fromiter(column, object, len(column))
        if isinstance(column, list)
        else column.view(column.dtype.name)
        for name, column in result.take_columns().items()
    }
    return Table(columns, result.device())
