from typing import Literal, TypeAlias

from headrace._errors import Error

Precision: TypeAlias = Literal["single", "double"]


class BlowUpError(Error, ArithmeticError):
    """The solution has ceased to be finite. The message says where and when, and what to try."""

    __module__ = "headrace.flow"
