"""What headrace raises, beside TypeError and the OSError of a file that cannot be opened."""


class Error(Exception):
    """The base of headrace's own exceptions."""

    __module__ = "headrace"


class InputError(Error, ValueError):
    """An argument or a file is wrong. The message names the cause, with file and line where there is one."""

    __module__ = "headrace"


class ResourceError(Error, RuntimeError):
    """A device, memory or the disk failed or ran out, or there is no GPU to use."""

    __module__ = "headrace"


class OutOfMemoryError(ResourceError, MemoryError):
    """Memory ran out, or would have passed `max_memory`."""

    __module__ = "headrace"


class InputWarning(UserWarning):
    """Something in the input was changed or guessed, or looks like a mistake."""

    __module__ = "headrace"


def warn(messages: list[str]) -> None:
    """Each becomes an InputWarning that points at the first caller outside the package."""
    if not messages:
        return
    import inspect
    import warnings

    level = 1
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").startswith("headrace."):
        frame = frame.f_back
        level += 1
    for message in messages:
        warnings.warn(message, InputWarning, stacklevel=level)
