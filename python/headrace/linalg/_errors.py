from __future__ import annotations

from typing import Any

from headrace._errors import Error


class NotConvergedError(Error, ArithmeticError):
    """A job ran without reaching its answer. `result` has what it reached, as `check=False` would return it."""

    __module__ = "headrace.linalg"

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
