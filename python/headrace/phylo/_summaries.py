from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal

import numpy as np

from headrace import _native
from headrace._errors import warn
from headrace._files import Path, writable_file
from headrace._table import Table

_DISTRIBUTION = ("mean", "variance", "median", "lower", "upper", "psrf")


@dataclass(frozen=True, repr=False)
class Sump:
    """A summary of sampled parameters, which prints as a table.

    Attributes
    ----------
    parameters
        A row for LnL and each parameter: `name`, `mean`, `variance`, `median`, the 95% interval from `lower`
        to `upper`, `psrf`, `min_ess` and `mean_ess`.
    models
        The probabilities of the likelier models of `nst=mixed` and `aamodelpr=mixed`.
    traces
        Each run's columns, with the burn-in.
    burn_in, samples
        How many samples of each run were left out, and how many taken.
    """

    __module__ = "headrace.phylo"

    parameters: Table
    models: dict[str, float]
    traces: list[Table]
    burn_in: int
    samples: int
    text: str

    def __repr__(self) -> str:
        return self.text.rstrip()


@dataclass(frozen=True, repr=False)
class Sumt:
    """A summary of sampled trees.

    Attributes
    ----------
    consensus
        In Newick, with median lengths, and probabilities as the labels of its nodes.
    splits
        A row for each: its `taxa` as `*` and `.`, its `probability`, and its length's `mean`, `variance`,
        `median`, `lower`, `upper` and `psrf`.
    topologies
        Their probabilities, from the highest down. They name the `taxa` by their numbers, from 1.
    split_deviation
        The mean standard deviation of split frequencies, if there are several runs.
    burn_in, samples
        How many trees of each run were left out, and how many taken.
    """

    __module__ = "headrace.phylo"

    taxa: list[str]
    consensus: str
    splits: Table
    topologies: dict[str, float]
    split_deviation: float | None
    burn_in: int
    samples: int
    text: str

    def __repr__(self) -> str:
        return self.text.rstrip()


def _table(key: str, texts: list[str], names: tuple[str, ...], figures: Any) -> Table:
    return Table({key: np.array(texts, object), **dict(zip(names, figures.T.copy(), strict=True))})


def sump_of(parts: dict[str, Any]) -> Sump:
    return Sump(
        _table("name", parts["names"], (*_DISTRIBUTION, "min_ess", "mean_ess"), parts["figures"]),
        {name: fmean(by_run) for name, by_run in parts["models"].items()},
        [Table(columns) for columns in parts["traces"]],
        **{name: parts[name] for name in ("burn_in", "samples", "text")},
    )


def sumt_of(parts: dict[str, Any]) -> Sumt:
    same = ("taxa", "consensus", "topologies", "split_deviation", "burn_in", "samples", "text")
    splits = _table("taxa", parts["splits"], ("probability", *_DISTRIBUTION), parts["figures"])
    return Sumt(splits=splits, **{name: parts[name] for name in same})


def with_output_paths(keywords: dict[str, Any]) -> dict[str, Any]:
    given = [name for name in ("output", "plot") if keywords.get(name) is not None]
    return {"output": None, **keywords, **{name: writable_file(keywords[name]) for name in given}}


def _summarise(job: Any, keywords: dict[str, Any]) -> dict[str, Any]:
    name = keywords["name"]
    names = [writable_file(each) for each in ([name] if isinstance(name, str | os.PathLike) else name)]
    parts: dict[str, Any] = job(_native.Session(keywords, -1), names, with_output_paths(keywords))
    warn(parts["notes"])
    return parts


def sump(
    name: Path | Iterable[Path],
    *,
    burn_in: float = 0.25,
    central: bool = False,
    output: Path | None = None,
    plot: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Sump:
    """Summarise the parameters of our .p files or MrBayes's, which may still be growing.

    Parameters
    ----------
    name
        The analysis whose NAME.run1.p, NAME.run2.p and so on are read, or those files.
    burn_in
        What is left out at the start of each run: a share below 1, or a number of samples.
    central
        Give the central 95% intervals, and not the shortest.
    output
        Write .pstat, .lstat and .mstat under this name, or into this folder.
    plot
        Draw the traces into this .png or .svg.
    device, threads, max_memory
        See `help(headrace)`. A summary is made on the CPU.

    Examples
    --------
    >>> from headrace.phylo import sump
    >>> sump("primates.nex", burn_in=0.1).parameters.name[:3].tolist()  # doctest: +SKIP
    ['LnL', 'TL', 'pi(A)']
    """
    return sump_of(_summarise(_native.phylo.sump, locals()))


def sumt(
    name: Path | Iterable[Path],
    *,
    burn_in: float = 0.25,
    central: bool = False,
    consensus: Literal["halfcompat", "allcompat"] = "halfcompat",
    format: Literal["figtree", "simple"] = "figtree",
    min_frequency: float = 0.1,
    outgroup: str | None = None,
    delete: str | Iterable[str] = (),
    output: Path | None = None,
    plot: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Sumt:
    """Summarise the trees of our .t files or MrBayes's. The keywords that are not listed are as in `sump`.

    Parameters
    ----------
    consensus
        "halfcompat" has the splits of half of the trees, and "allcompat" adds all others that fit.
    format
        Of the .con.tre that is written, with .parts, .tstat, .vstat and .trprobs, if there is an `output`.
    min_frequency
        The splits that have this frequency in some run are listed.
    outgroup
        The taxon at the root of the consensus. By default it is that of the run.
    delete
        Taxa that are pruned from every tree.

    Examples
    --------
    >>> from headrace.phylo import sumt
    >>> sumt("primates.nex", plot="consensus.svg").consensus  # doctest: +SKIP
    '(Tarsius_syrichta:...'
    """
    delete = [delete] if isinstance(delete, str) else list(delete)
    return sumt_of(_summarise(_native.phylo.sumt, locals()))
