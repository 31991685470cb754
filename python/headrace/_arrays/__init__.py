"""How jobs take and make the arrays of NumPy, PyTorch, CuPy and any other library that speaks DLPack.

A job wraps each argument with `take`, checks and converts it, makes its results with `Operand.empty`, and
hands them all to the native half through one `Call`.
"""

from headrace._arrays.call import Call, cpu_session
from headrace._arrays.libraries import take
from headrace._arrays.operand import Array, Operand

__all__ = ["Array", "Call", "Operand", "cpu_session", "take"]
