from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, overload

from headrace import _native
from headrace._errors import warn
from headrace._files import Path, name_or_file
from headrace._table import table_of
from headrace.seq._alignment import Alignment, Alignments
from headrace.seq._sequences import Alphabet, ManyInputs, OneInput, Preset, is_one, parts_of_two

if TYPE_CHECKING:
    from typing_extensions import Unpack

Mode: TypeAlias = Literal["local", "global", "semiglobal", "overlap"]
_Collection: TypeAlias = list[Any] | tuple[Any, ...] | Mapping[Any, Any] | Iterator[Any]


class _Options(TypedDict, total=False):
    mode: Mode | None
    free_ends: str | Iterable[str] | None
    strand: Literal["forward", "both"]
    query_region: str | None
    target_region: str | None
    score_only: bool
    no_prune: bool
    preset: Preset | None
    match: float | None
    mismatch: float | None
    matrix: Path | None
    gap_open: float | None
    gap_extend: float | None
    alphabet: Alphabet
    device: str
    threads: int | None
    max_memory: int | str | None


@overload
def align(
    query: _Collection, target: OneInput | ManyInputs, *, zip: bool = ..., **options: Unpack[_Options]
) -> Alignments: ...
@overload
def align(
    query: OneInput | ManyInputs, target: _Collection, *, zip: bool = ..., **options: Unpack[_Options]
) -> Alignments: ...
@overload
def align(  # type: ignore[overload-overlap]  # A str is iterable too.
    query: OneInput, target: OneInput, *, zip: Literal[False] = ..., **options: Unpack[_Options]
) -> Alignment: ...
@overload
def align(
    query: OneInput | ManyInputs,
    target: OneInput | ManyInputs,
    *,
    zip: bool = ...,
    **options: Unpack[_Options],
) -> Alignments: ...
def align(
    query: OneInput | ManyInputs,
    target: OneInput | ManyInputs,
    *,
    zip: bool = False,
    mode: Mode | None = None,
    free_ends: str | Iterable[str] | None = None,
    strand: Literal["forward", "both"] = "forward",
    query_region: str | None = None,
    target_region: str | None = None,
    score_only: bool = False,
    no_prune: bool = False,
    preset: Preset | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    matrix: Path | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    alphabet: Alphabet = "auto",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Alignment | Alignments:
    """Find the optimal alignment of two sequences with affine gaps, or those of many pairs.

    Parameters
    ----------
    query, target
        Letters, a file, or a collection: see `help(headrace.seq)`. Each query is aligned with each target.
    zip
        Align each query only with the target of the same index.
    mode
        "local" (the default) for the best pair of substrings, "global" for both from end to end, "semiglobal"
        for all of the query anywhere in the target, or "overlap" to leave all four ends free.
    free_ends
        More ends where letters may stay unaligned at no cost: any of "query-start", "query-end",
        "target-start" and "target-end", or "all" or "none". Without `mode`, the rest is global.
    strand
        "both" also tries the query's reverse complement, and reports the better.
    query_region, target_region
        Align only "NAME:START-END" (from 1, inclusive), or the record "NAME".
    score_only
        Find the score and the ends, but no path.
    no_prune
        Compute even the cells that provably cannot matter. The result is the same.
    preset
        A whole scoring, whose parts the next five replace. "blastn" (match 2, mismatch 3, gaps 5 and 2) is
        the default for nucleotides, and "blastp" (BLOSUM62, gaps 11 and 1) for proteins. "emboss" is that of
        `water` and `needle`. Under "edit", a global score is minus the edit distance.
    match, mismatch
        Added for equal letters, and subtracted for unequal ones.
    matrix
        In place of those two: a name such as "BLOSUM80" or "NUC.4.4", or a file in NCBI's text form.
    gap_open, gap_extend
        A gap of length L costs `gap_open + L * gap_extend`, as in BLAST. Biopython's `open_gap_score` is
        minus their sum.
    alphabet
        By default it is told from the letters.
    device, threads, max_memory
        See `help(headrace)`. Every device gives the same result.

    Returns
    -------
    Alignment
        For one sequence against one, each given as letters or as a file.
    Alignments
        For a collection, even of one; for a file of several records; and with `zip`.

    Examples
    --------
    >>> from headrace.seq import align
    >>> align("GATTACA", "GATCACA", mode="global")
    <Alignment query[0:7] + target[0:7], score=9, identity=85.7%, cigar='3=1X3='>
    >>> [each.cigar for each in align(["ACGT", "GGCA"], ["AGT", "GGTCA"], zip=True, mode="global")]
    ['1=1I2=', '2=1D2=']
    """
    if isinstance(free_ends, Iterable) and not isinstance(free_ends, str):
        free_ends = ",".join(free_ends) or "none"
    matrix = name_or_file(matrix)
    keywords = locals()
    result = _native.seq.align(*parts_of_two(query, target, ("query", "target")), keywords)
    warn(result.warnings())
    if len(result) == 1 and not zip and is_one(query) and is_one(target):
        return Alignment(*result.first_row(), device=result.device())
    return Alignments(table_of(result))
