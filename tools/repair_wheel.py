"""Makes a wheel run on other machines: adds the shared libraries that it needs, and their licences."""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# The plug-in must use the MPI of the launcher that starts it, so it stays linked to the system's.
LEFT_TO_THE_SYSTEM = "libmpi*"


def run_module(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *arguments], check=True)


def only(folder: Path, pattern: str) -> Path:
    (path,) = folder.glob(pattern)
    return path


def license_of(library: Path) -> Path:
    """The file in which Debian's package of a library keeps its licence."""
    name = re.sub(r"-[0-9a-f]{8}\.", ".", library.name)  # auditwheel has added a digest.
    owners = subprocess.getoutput(shlex.join(["dpkg-query", "--search", f"*/{name}"]))
    file = Path("/usr/share/doc", owners.partition(":")[0], "copyright")
    if not file.is_file():
        sys.exit(f"The wheel would carry {name}, but no Debian package gives its licence: {owners}")
    return file


def add_licenses(tree: Path) -> None:
    folder = only(tree, "*.dist-info") / "licenses" / "third-party"
    folder.mkdir(parents=True, exist_ok=True)
    for file in map(license_of, tree.glob("*.libs/*")):
        shutil.copyfile(file, folder / f"{file.parent.name}.txt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("folder", type=Path, help="where the new wheel goes")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run_module("auditwheel", "repair", "--exclude", LEFT_TO_THE_SYSTEM, "-w", scratch, arguments.wheel)
        run_module("wheel", "unpack", "--dest", scratch / "unpacked", only(scratch, "*.whl"))
        tree = only(scratch / "unpacked", "*")
        add_licenses(tree)
        arguments.folder.mkdir(parents=True, exist_ok=True)
        run_module("wheel", "pack", "--dest-dir", arguments.folder, tree)


if __name__ == "__main__":
    main()
