"""Stencils, incompressible flows, floods and debris flows, as the `headrace flow` commands do them.

Beside those of `help(headrace)`, every job takes these keywords:

output
    A folder for the command's files and a checkpoint. By default nothing is written.
resume
    Go on from that folder's checkpoint. Only the end may have changed.
checkpoint_every
    In seconds of the wall clock. There is also one at the end, and on Ctrl-C. 0 is for none at all.
precision
    "single" or "double".
plot
    A .png or .svg file for the command's picture.
"""

from headrace.flow._cases import Flow, Load, incompressible, lbm
from headrace.flow._common import BlowUpError
from headrace.flow._shallow import Debris, Flood, debris, flood
from headrace.flow._stencil import Stepped, stencil

__all__ = [
    "BlowUpError",
    "Debris",
    "Flood",
    "Flow",
    "Load",
    "Stepped",
    "debris",
    "flood",
    "incompressible",
    "lbm",
    "stencil",
]
