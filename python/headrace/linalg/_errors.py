from __future__ import annotations

from typing import Any

from headrace._errors import Error


class NotConvergedError(Error, ArithmeticError):
    """A job ran without reaching its answer. `result` is what `check=False` would have returned."""

    __module__ = "headrace.linalg"

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
