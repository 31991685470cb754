"""The ways of installing that build headrace anew, or change the machine."""

import re
from pathlib import Path

import pytest
from newcomer import GENOMES, GENOMES_SCORE, scripts

install = pytest.mark.install

# For ccache, a build folder must lie just below the sources.
CACHED_PIP = "export SKBUILD_BUILD_DIR=build-pip\n"


def test_every_section_of_the_page_is_followed():
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("*.py"))
    assert set(re.findall(r'user\.follow\(\s*"([^"]+)"', tests)) == set(scripts())


def test_page_lists_the_packages_that_a_build_needs(user):
    table = (user.checkout / "tools/packages.sh").read_text()
    needed = re.findall(r"^(?:build|python) +(\S+-\S+|g\+\+|cmake) ", table, re.MULTILINE)
    assert "libtbb-dev" in needed
    assert set(needed) <= set(scripts()["What a source build needs"].split())


@install
def test_apt_knows_the_packages(user):
    user.follow("What a source build needs")


@install
def test_pip_from_the_checkout_the_archive_and_git(user, dist):
    # After each `pip install`, and outside the checkout.
    check = f"""
    pip() {{
      command pip "$@"
      cd ~
      headrace seq align {GENOMES}
      python -c 'import headrace; print(headrace.seq.align("AC", "AC").cigar)'
      cd -
    }}"""
    output = user.follow("pip, from source", CACHED_PIP + check)
    assert output.count(f"AS:i:{GENOMES_SCORE}") == output.count("\n2=\n") == 3


@install
def test_cmake(user):
    user.follow("CMake")
    assert f"AS:i:{GENOMES_SCORE}" in user.run(f".local/bin/headrace seq align {GENOMES}")


@install
def test_debian_package(user):
    assert f"AS:i:{GENOMES_SCORE}" in user.follow("The Debian package")
    assert not Path("/usr/bin/headrace").exists()


@install
def test_fetch_content(user):
    output = user.run(
        """
        cmake -S tests/package/consumer -B build-fetched -DCMAKE_BUILD_TYPE=Release -DHEADRACE_CHECKOUT=$PWD
        cmake --build build-fetched
        build-fetched/consumer
        cmake --install build-fetched --prefix ~/fetched
        """,
        user.checkout,
    )
    assert "score 14\n524 steps\n" in output
    assert not (user.home / "fetched").exists()
