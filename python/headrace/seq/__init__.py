"""Alignment, search and matching of DNA, RNA and protein sequences, as the `headrace seq` commands do them.

Wherever sequences are wanted, these will do:

- Letters, as `str`, `bytes`, or Biopython's `Seq` or `SeqRecord`.
- A FASTA or FASTQ file, compressed or not, as `pathlib.Path` or `str`. A `str` with a dot or a slash in it
  is a path. One that could be both letters and a file that exists is refused.
- A list or an iterator of those or of `(name, letters)`, or a dict from names to letters.

Sequences without names are named by their index. Keywords are named as the commands' flags are, and
`help(headrace)` tells of `device`, `threads` and `max_memory`.
"""

from headrace.seq._align import align
from headrace.seq._alignment import Alignment, Alignments
from headrace.seq._find import find
from headrace.seq._grep import grep
from headrace.seq._search import search

__all__ = ["Alignment", "Alignments", "align", "find", "grep", "search"]
