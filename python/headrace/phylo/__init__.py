"""Bayesian phylogenetics, with MrBayes's commands and files, as `headrace phylo` has it."""

from headrace.phylo._scripts import Analysis, Check, LogLikelihood, Run, check, lnl, run
from headrace.phylo._summaries import Sump, Sumt, sump, sumt

__all__ = [
    "Analysis",
    "Check",
    "LogLikelihood",
    "Run",
    "Sump",
    "Sumt",
    "check",
    "lnl",
    "run",
    "sump",
    "sumt",
]
