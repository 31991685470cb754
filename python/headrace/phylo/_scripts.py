from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from headrace import _native
from headrace._errors import InputError, warn
from headrace._files import Path, readable_file
from headrace.phylo._summaries import Sump, Sumt, sump_of, sumt_of, with_output_paths

Source: TypeAlias = Path | Mapping[str, str]
Settings: TypeAlias = str | Iterable[str] | Mapping[str, object] | None
Precision: TypeAlias = Literal["mixed", "double"] | None


class LogLikelihood(float):
    """A float, which is also its `lnl`. `lnpr` is the log prior, and `divisions` has their parts of `lnl`."""

    __module__ = "headrace.phylo"

    lnl: float
    lnpr: float
    divisions: list[float]
    device: str


@dataclass(frozen=True, repr=False)
class Check:
    """What `run` would do. The counts are the first analysis's, and the times may be off threefold."""

    __module__ = "headrace.phylo"

    taxa: int
    characters: int
    patterns: int
    divisions: int
    analyses: int
    memory_bytes: int
    estimated_cpu_seconds: float
    estimated_gpu_seconds: float
    text: str

    def __repr__(self) -> str:
        return self.text.rstrip()


@dataclass(frozen=True)
class Analysis:
    """One `mcmc` or `ss`. Its files begin with `name`, and `lnl` has each run's last."""

    __module__ = "headrace.phylo"

    name: str
    seed: int
    generations: int
    resumed_at: int
    seconds: float
    lnl: list[float]
    split_deviation: float | None
    stopped_by_rule: bool
    marginal_likelihood: float | None
    device: str


@dataclass(frozen=True, repr=False)
class Run:
    """A file's analyses, the last summaries that it asked for, and the text that the command would print."""

    __module__ = "headrace.phylo"

    analyses: list[Analysis]
    sump: Sump | None
    sumt: Sumt | None
    text: str

    def __repr__(self) -> str:
        return self.text.rstrip()


def _settings_text(settings: Settings) -> str:
    if isinstance(settings, Mapping):
        words = {True: "yes", False: "no"}
        return " ".join(
            f"{name}={words[value] if isinstance(value, bool) else value}" for name, value in settings.items()
        )
    return settings if isinstance(settings, str) else " ".join(settings or ())


def _fasta(alignment: Mapping[str, str]) -> str:
    if not alignment:
        raise InputError("the alignment has no taxa")
    # NEXUS and Newick take an underscore for a blank.
    return "".join(f">{'_'.join(name.split())}\n{row}\n" for name, row in alignment.items())


def _call(job: Any, source: Source, keywords: dict[str, Any], *more: Any) -> dict[str, Any]:
    given = {"seed": None, **with_output_paths(keywords), "set": _settings_text(keywords["set"])}
    if isinstance(source, Mapping):
        given.update(path=None, text=_fasta(source))
    else:
        given["path"] = readable_file(source)
    if keywords["partitions"] is not None:
        given["partitions"] = readable_file(keywords["partitions"])
    tree = keywords["tree"]
    if isinstance(tree, str) and tree.lstrip().startswith(("(", "[")):
        given["tree"] = tree.lstrip()
    elif tree is not None:
        name = readable_file(tree)
        given["tree"] = b"./" + name if name.startswith((b"(", b"[")) else name
    parts: dict[str, Any] = job(_native.Session(keywords, -1), given, *more)
    warn(parts.pop("notes"))
    return parts


def run(
    file: Source,
    *,
    model: str | None = None,
    partitions: Path | None = None,
    set: Settings = None,
    precision: Precision = None,
    tree: Path | None = None,
    seed: int | None = None,
    output: Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    plot: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Run:
    """Run the commands of a MrBayes file, and write MrBayes's files. Ctrl-C leaves a checkpoint.

    Parameters
    ----------
    file
        NEXUS, FASTA or PHYLIP, or a dict of names and aligned rows. Without commands it gets
        `mcmc; sump; sumt;`. The next six keywords override it.
    model
        Such as "GTR+I+G", "LG+G" or "MK+ASC". Numbers in braces are fixed: "HKY{5}+G4{0.5}".
    partitions
        RAxML's partition file, or NEXUS charsets. Each division gets its own parameters and rate.
    set
        Options of mcmc, ss, lset, prset or set, such as {"ngen": 100_000} or "nst=6 rates=gamma".
    precision
        By default "mixed": partial likelihoods in single precision, and sums in double.
    tree
        The starting tree: a Newick or NEXUS file, or Newick text.
    seed
        Of all random numbers. By default it is the file's, or drawn.
    output
        How the outputs' names begin, or a folder for them.
    resume, overwrite
        Go on from the checkpoint, or replace earlier samples. With neither, those are an error.
    plot
        Draw the traces and the consensus into this .png or .svg.
    device, threads, max_memory
        See `help(headrace)`.

    Examples
    --------
    >>> import tempfile
    >>> from headrace.phylo import run
    >>> rows = {"a": "AAAAAAAC", "b": "AAAAAAAG", "c": "AAATTTTT", "d": "AACTTTTT"}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     done = run(rows, model="JC", set={"ngen": 20_000}, seed=1, output=folder)
    >>> next(iter(done.sumt.topologies))
    '(1,2,(3,4))'
    """
    keywords = locals()
    parts = _call(_native.phylo.run, file, keywords, with_output_paths(keywords))
    return Run(
        [Analysis(**{**each, "name": os.fsdecode(each["name"])}) for each in parts["analyses"]],
        parts["sump"] and sump_of(parts["sump"]),
        parts["sumt"] and sumt_of(parts["sumt"]),
        parts["text"],
    )


def check(
    file: Source,
    *,
    model: str | None = None,
    partitions: Path | None = None,
    set: Settings = None,
    precision: Precision = None,
    tree: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Check:
    """Read a file as `run` would, with its keywords. Each mistake is a line of the InputError.

    >>> from headrace.phylo import check
    >>> found = check({"a": "AACT", "b": "AACA", "c": "AATA"}, model="GTR+G")
    >>> found.taxa, found.characters, found.patterns
    (3, 4, 3)
    """
    return Check(**_call(_native.phylo.check, file, locals()))


def lnl(
    alignment: Source,
    tree: Path | None = None,
    *,
    model: str | None = None,
    partitions: Path | None = None,
    set: Settings = None,
    precision: Precision = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> LogLikelihood:
    """The natural log of the likelihood of one tree with its lengths. The arguments are as in `run`.

    Nothing is optimised: a parameter that is not given stands at its starting value, with a warning.

    >>> from headrace.phylo import lnl
    >>> round(lnl({"a": "ACGT", "b": "ACGA", "c": "ACTA"}, "(a:0.1,b:0.2,c:0.3);", model="JC"), 4)
    -13.1828
    """
    parts = _call(_native.phylo.lnl, alignment, locals())
    if unset := parts.pop("unset"):
        warn([f"no value was given for {', '.join(unset)}, so the defaults hold"])
    found = LogLikelihood(parts["lnl"])
    vars(found).update(parts)
    return found
