from __future__ import annotations

from typing import Literal

from headrace import _native
from headrace._errors import warn
from headrace._files import refuse_pipe_named_twice
from headrace._table import Table, table_of
from headrace.seq._sequences import Alphabet, ManyInputs, OneInput, parts_of, warn_of_bare_name


def find(
    patterns: OneInput | ManyInputs,
    records: OneInput | ManyInputs,
    *,
    errors: int = 0,
    hamming: bool = False,
    strand: Literal["both", "forward", "reverse"] = "both",
    alphabet: Alphabet = "auto",
    algorithm: Literal["auto", "myers", "wu-manber", "filter"] = "auto",
    report: Literal["minima", "all", "best"] = "minima",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Table:
    """Find every place in DNA, RNA or protein sequences that is within some edits of a pattern.

    Parameters
    ----------
    patterns
        Letters, a file, or a collection: see `help(headrace.seq)`. A file may also have one pattern a line. A
        pattern without a name is its own. Its IUPAC letters match the bases that they stand for.
    records
        What is searched, in the same forms. Files are streamed, so they may be larger than memory.
    errors
        Allow so many inserted, deleted or replaced letters. Each pattern must be longer.
    hamming
        Allow only replaced letters.
    strand
        "reverse" is the pattern's reverse complement. Proteins have only "forward".
    alphabet
        By default it is told from the letters.
    algorithm
        Forces a method. All give the same result.
    report
        "all" gives every end within the errors. "minima" gives one for each dip in the distance, and every
        exact match. "best" gives those with the least distance that the pattern has in the record.
    device, threads, max_memory
        See `help(headrace)`. Every device gives the same result.

    Returns
    -------
    Table
        The columns record, pattern, strand, start, end and distance, in order of record, end and pattern. As
        in the command's table, positions are from 1, inclusive, and on the forward strand.

    Examples
    --------
    >>> from headrace.seq import find
    >>> find("GATTACA", {"read1": "CCGATTACACC", "read2": "TTGTAGTCTT"}, errors=1)
    record  pattern  strand  start  end  distance
    read1   GATTACA  +           3    9         0
    read2   GATTACA  -           2    8         1
    [2 rows]
    """
    keywords = locals()
    pattern_parts = parts_of(patterns, "patterns", named_by_letters=True)
    record_parts = parts_of(records, "records")
    warn_of_bare_name(records, "records")
    refuse_pipe_named_twice([part for part in pattern_parts + record_parts if isinstance(part, bytes)])
    result = _native.seq.find(pattern_parts, record_parts, keywords)
    warn(result.warnings())
    return table_of(result)
