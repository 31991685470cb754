"""The results of `align`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import overload

from headrace._table import Table, shorten


@dataclass(frozen=True, slots=True, repr=False)
class Alignment:
    """The optimal alignment of two sequences.

    Ranges are 0-based and half-open, as slices are, and lie on the forward strands of the whole records. With
    `score_only`, the fields from `cigar` to `identity` are None, and a begin that only the path would tell is
    that of the sequence.

    Attributes
    ----------
    query, target
        The sequences' names.
    score
        Exact, and whole unless the scoring has decimals.
    strand
        "+", or "-" if the query's reverse complement was aligned. The CIGAR then spells that.
    query_begin, query_end, query_length, target_begin, target_end, target_length
        The aligned ranges, and the lengths of the whole sequences.
    cigar
        Runs of "=" (equal letters), "X" (unequal), "I" (query letters against a gap) and "D" (target letters
        against a gap).
    matches, mismatches, insertions, deletions
        How many columns are of each of those kinds.
    identity
        The share of all columns that match, or 0 if there are none.
    device
        Where it was computed.
    """

    query: str
    target: str
    score: float
    strand: str
    query_begin: int
    query_end: int
    query_length: int
    target_begin: int
    target_end: int
    target_length: int
    cigar: str | None = None
    matches: int | None = None
    mismatches: int | None = None
    insertions: int | None = None
    deletions: int | None = None
    identity: float | None = None
    device: str = field(default="cpu", compare=False, kw_only=True)

    def __repr__(self) -> str:
        query = f"{self.query}[{self.query_begin}:{self.query_end}]"
        target = f"{self.target}[{self.target_begin}:{self.target_end}]"
        path = "" if self.cigar is None else f", identity={self.identity:.1%}, cigar={shorten(self.cigar)!r}"
        return f"<Alignment {query} {self.strand} {target}, score={self.score:.15g}{path}>"


class Alignments(Sequence[Alignment]):
    """The alignments of many pairs, in order.

    They are stored in `table`, with a column for each field of `Alignment` that they have.
    `pandas.DataFrame(alignments.table)` is the quick way to a data frame.
    """

    def __init__(self, table: Table) -> None:
        self.table = table

    def __len__(self) -> int:
        return self.table.num_rows

    @overload
    def __getitem__(self, index: int) -> Alignment: ...
    @overload
    def __getitem__(self, index: slice) -> Alignments: ...
    def __getitem__(self, index: int | slice) -> Alignment | Alignments:
        table = self.table
        if isinstance(index, slice):
            return Alignments(Table({name: column[index] for name, column in table.items()}, table.device))
        return Alignment(**{name: column.item(index) for name, column in table.items()}, device=table.device)

    def __iter__(self) -> Iterator[Alignment]:
        return (Alignment(**row, device=self.table.device) for row in self.table.rows())

    def __eq__(self, other: object) -> bool:
        return self.table == other.table if isinstance(other, Alignments) else NotImplemented

    def __repr__(self) -> str:
        shown = (
            "query",
            "target",
            "score",
            "strand",
            "query_begin",
            "query_end",
            "target_begin",
            "target_end",
            "cigar",
        )
        return repr(Table({name: self.table[name] for name in shown if name in self.table}))
