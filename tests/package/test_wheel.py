"""The wheel and the source archive, as `./run wheel` makes them."""

import re
import tarfile
import zipfile
from pathlib import Path

import pytest
from newcomer import GENOMES, GENOMES_SCORE, MPIRUN, VERSION, WITH_CUDA, WITH_MPI

# What the manylinux standard lets a wheel expect of any system.
SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|lib(c|dl|gcc_s|m|mvec|pthread|rt|stdc\+\+|z))\.so")


@pytest.fixture(scope="module")
def environment(user, dist):
    output = user.follow("pip, from a wheel")
    assert "\n7=\n" in output
    assert f"AS:i:{GENOMES_SCORE}" in output
    return user.home / "headrace-env"


@pytest.fixture(scope="module")
def names(dist):
    (wheel,) = dist.glob(f"headrace-{VERSION}-*manylinux*.whl")
    with zipfile.ZipFile(wheel) as archive:
        return archive.namelist()


def test_import_works_outside_the_checkout(user, environment):
    script = "import headrace as h; print(h.__file__, h.__version__, h.seq.align('AC', 'AC').cigar)"
    file, version, cigar = user.run(f'{environment}/bin/python -c "{script}"').split()
    assert Path(file).is_relative_to(environment)
    assert (version, cigar) == (VERSION, "2=")


def test_command_is_native_and_works_through_a_link(user, environment):
    assert (environment / "bin/headrace").read_bytes().startswith(b"\x7fELF")
    output = user.run(f"ln -s {environment}/bin/headrace linked; ./linked seq align {GENOMES}")
    assert f"AS:i:{GENOMES_SCORE}" in output


def test_eigenproblems_use_its_own_lapack(user, environment):
    user.run("printf '2.0 1.0\\n1.0 2.0\\n' > pair.txt")
    output = user.run(f"LD_DEBUG=libs {environment}/bin/headrace linalg eig pair.txt 2>loaded")
    assert [round(float(value), 9) for value in output.split()] == [1, 3]
    (loaded,) = user.run("grep -o 'calling init: .*openblas.*' loaded | cut -d' ' -f3").split()
    assert Path(loaded).resolve().is_relative_to(environment.resolve())


def test_command_apart_from_its_package_says_what_to_do(user, environment):
    assert "python -m headrace" in user.complaint(f"cp {environment}/bin/headrace stray; ./stray --version")


def test_module_is_the_command(user, environment):
    command = f"{environment}/bin/python -m headrace"
    assert user.run(f"{command} --version").startswith(f"headrace {VERSION}")
    assert user.attempt(f"{command} seq align missing.fa missing.fa").returncode == 2


def test_only_its_own_libraries_and_the_systems_are_loaded(user, environment):
    (package,) = environment.glob("lib/python*/site-packages/headrace")
    for binary in (package / "_program/bin/headrace", *package.glob("_native*.so")):
        libraries = dict(re.findall(r"(\S+) => (\S+)", user.run(f"ldd {binary}")))
        assert any(name.startswith("libtbb") for name in libraries)
        for name, path in libraries.items():
            assert SYSTEM_LIBRARY.match(name) or Path(path).resolve().is_relative_to(environment.resolve())


def test_it_has_licenses_and_stubs_but_no_mpi_or_headers(names):
    licenses = [Path(name).stem for name in names if "/licenses/" in name]
    carried = [re.match(r"lib[a-z]+", Path(name).name.lower())[0] for name in names if ".libs/lib" in name]
    carried = [name.replace("openblasp", "openblas") for name in carried]  # The p is for its threads.
    assert "libtbb" in carried
    for part in (*carried, "LICENSE", "nanobind", "nlohmann-json", *["cuda-runtime"] * WITH_CUDA):
        assert any(name.startswith(part) for name in licenses), part
    assert "headrace/py.typed" in names
    assert not [name for name in names if re.search(r"/lib(mpi|open-)|\.(a|hpp|cmake|pyc)$", name)]


def test_completions_are_in_the_environment(environment):
    assert (environment / "share/bash-completion/completions/headrace").is_file()
    assert (environment / "share/zsh/site-functions/_headrace").is_file()


@pytest.mark.skipif(not WITH_MPI, reason="needs MPI")
def test_ranks_use_the_systems_mpi(user, environment):
    output = user.run(f"{MPIRUN} {environment}/bin/headrace seq align {GENOMES}")
    assert output.count(f"AS:i:{GENOMES_SCORE}") == 1


def test_source_archive_has_every_file_and_no_other(user, dist):
    path = dist / f"headrace-{VERSION}.tar.gz"
    with tarfile.open(path) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    tracked = set(user.run("git ls-files", user.checkout).splitlines())
    assert packed - {"PKG-INFO"} == {name for name in tracked if not name.startswith(".")}
