"""Makes a wheel run on other machines: adds the shared libraries that it needs, and their licences."""

import argparse
import json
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


def bundled_packages(tree: Path) -> list[str]:
    """The system's package of each library that auditwheel has added, from its bill of materials."""
    libraries = sorted(path.name for path in tree.glob("*.libs/*"))
    packages = [
        component["name"]
        for bill in tree.glob("*.dist-info/sboms/auditwheel.cdx.json")
        for component in json.loads(bill.read_text())["components"]
        if not component["purl"].startswith("pkg:pypi/")
    ]
    if len(packages) < len(libraries):
        sys.exit(
            f"Some of {libraries} are from none of the packages {packages}, so their licences are unknown"
        )
    return packages


def license_text(package: str) -> str:
    """From where Debian or Fedora keeps it."""
    files = [
        *Path("/usr/share/doc", package).glob("copyright"),
        *Path("/usr/share/licenses", package).glob("*"),
    ]
    if not files:
        sys.exit(f"The wheel would carry a library of the package {package}, whose licence is not installed")
    return "\n".join(file.read_text(errors="replace") for file in files)


def add_licenses(tree: Path) -> None:
    folder = only(tree, "*.dist-info") / "licenses" / "third-party"
    folder.mkdir(parents=True, exist_ok=True)
    for package in bundled_packages(tree):
        (folder / f"{package}.txt").write_text(license_text(package))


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
