"""`python -m headrace` is the `headrace` command, for when the environment's programs are not on the path."""

import os
import signal
import sys
from pathlib import Path

from headrace import _native


def main() -> None:
    # An editable install keeps what was compiled apart from this file.
    program = Path(_native.__file__).parent / "_program" / "bin" / "headrace"
    if not program.exists():
        sys.exit(f"headrace: the program is not at {program}; only pip installs it there")
    # Python ignores these, and a program inherits that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [str(program), *sys.argv[1:]])


if __name__ == "__main__":
    main()
