"""Molecular dynamics and gravitating bodies, as the `headrace particles` commands do them.

Beside those of `help(headrace)`, `md` and `nbody` take these keywords:

output
    A folder for the command's files and a checkpoint. By default nothing is written.
resume
    Go on from that folder's checkpoint. Only the end may have changed.
checkpoint_every
    In seconds of the wall clock. There is also one at the end, and on Ctrl-C. 0 is for none at all.
plot
    A .png or .svg file for the command's picture.
"""

from headrace.particles._bodies import Bodies, Orbits, nbody, plummer
from headrace.particles._dynamics import BlowUpError, Conductivity, Dynamics, Energy, energy, md
from headrace.particles._system import System, crystal

__all__ = [
    "BlowUpError",
    "Bodies",
    "Conductivity",
    "Dynamics",
    "Energy",
    "Orbits",
    "System",
    "crystal",
    "energy",
    "md",
    "nbody",
    "plummer",
]
