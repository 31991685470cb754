from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from headrace import _native
from headrace._errors import warn
from headrace._files import Path, name_or_file
from headrace._table import Table, table_of
from headrace.seq._sequences import Alphabet, ManyInputs, OneInput, Preset, parts_of_two, warn_of_bare_name


def search(
    queries: OneInput | ManyInputs,
    database: OneInput | ManyInputs,
    *,
    top: int | Literal["all"] = 25,
    min_score: float = 0,
    evalue: float = 10,
    outfmt: str | Iterable[str] = "6 std",
    translate: bool = False,
    genetic_code: int = 1,
    strand: Literal["both", "forward"] = "both",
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
) -> Table:
    """Score every query against every sequence of a database by Smith-Waterman, and align the best.

    Parameters
    ----------
    queries, database
        Letters, a file, or a collection: see `help(headrace.seq)`. A database in files is streamed, so it may
        be larger than memory.
    top
        Keep so many targets for each query, by score and then by their order in the database.
    min_score, evalue
        Drop those of them that score less, or whose E-value is larger. `math.inf` drops none.
    outfmt
        BLAST's names of the columns, as a list or in a `str`, such as "6 qseqid sseqid score cigar". "std" is
        qseqid, sseqid, pident, length, mismatch, gapopen, qstart, qend, sstart, send, evalue and bitscore.
    translate
        Search DNA in six frames against protein, whichever input is the DNA.
    genetic_code
        NCBI's number of the code to translate with.
    strand
        Of the side that is DNA.
    preset, match, mismatch, matrix, gap_open, gap_extend, alphabet
        The scoring, as for `align`.
    device, threads, max_memory
        See `help(headrace)`. Every device gives the same result.

    Returns
    -------
    Table
        A row for each hit, by query and then by rank. As in BLAST, positions are from 1 and inclusive, and on
        the reverse strand the start is the larger. Figures are not rounded. `evalue` is NaN if the scoring
        has no known statistics.

    Examples
    --------
    >>> from headrace.seq import search
    >>> proteins = {"insulin": "GIVEQCCTSICSLYQLENYCN", "glucagon": "HSQGTFTSDYSKYLDSRRAQDFVQWLMNT"}
    >>> search({"peptide": "TFTSDYSKYL"}, proteins, top=1, outfmt="qseqid sseqid score sstart send")
    qseqid   sseqid    score  sstart  send
    peptide  glucagon     53       5    14
    [1 row]
    """
    outfmt = _format_of(outfmt)
    matrix = name_or_file(matrix)
    keywords = locals()
    parts = parts_of_two(queries, database, ("queries", "database"))
    warn_of_bare_name(database, "database")
    result = _native.seq.search(*parts, keywords)
    warn(result.warnings())
    return table_of(result)


def _format_of(outfmt: str | Iterable[str]) -> str:
    text = " ".join(outfmt) if isinstance(outfmt, Iterable) and not isinstance(outfmt, str) else str(outfmt)
    return text if text.lstrip()[:1].isdigit() else f"6 {text}"
