"""The tree that `cmake --install` makes, and the .deb that holds the same."""

import shutil

import pytest
from newcomer import BUILD, GENOMES, GENOMES_SCORE, MPIRUN, ROOT, VERSION, WITH_CUDA, WITH_MPI

COLLATZ = "837799 takes 524 steps, on cpu"
# With -I in place of nvcc's -isystem=, ccache knows the headers again in a new home folder.
CACHED = """
echo 'set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)' > ~/cached.cmake
export CMAKE_TOOLCHAIN_FILE=~/cached.cmake
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache
"""


def configure_with(user, prefix, lines):
    """The script that configures a project of these lines."""
    folder = user.home / "small"
    folder.mkdir(exist_ok=True)
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(small CXX)\n{lines}\n"
    )
    return f"cmake -S small -B small/build -DCMAKE_PREFIX_PATH={prefix}"


def test_program(user, prefix):
    assert f"AS:i:{GENOMES_SCORE}" in user.run(f"{prefix}/bin/headrace seq align {GENOMES}")


@pytest.mark.skipif(not WITH_MPI, reason="needs MPI")
def test_program_finds_the_plugin(user, prefix):
    output = user.run(f"{MPIRUN} {prefix}/bin/headrace seq align {GENOMES}")
    assert output.count(f"AS:i:{GENOMES_SCORE}") == 1


def test_package_names_no_folder_of_the_build(prefix):
    files = list(prefix.glob("lib*/**/*.cmake"))
    assert files
    for file in files:
        for folder in (ROOT, BUILD, "first-place"):
            assert str(folder) not in file.read_text(), file


def test_example_needs_no_toolkit(user, prefix):
    assert f"MT_human and MT_orang score {GENOMES_SCORE}" in user.follow("Using it from C++", CACHED)
    words = user.run("ninja -C compare -t commands").split()
    from_cuda = {word for word in words if "cuda" in word.lower() or "nvcc" in word}
    assert from_cuda == {str(path) for path in prefix.glob("lib*/**/libcudart_static.a")}


def test_kernel_example(user, prefix):
    assert COLLATZ in user.follow("Writing a kernel", CACHED)
    assert (
        b".nv_fatbin" in b"".join(path.read_bytes() for path in user.home.glob("collatz/**/*.o"))
    ) == WITH_CUDA


def test_kernel_example_without_nvcc(user, prefix):
    configure = (
        f"{CACHED} CUDACXX=/missing cmake -S {user.checkout}/examples/kernel_project -B no-nvcc "
        f"-DCMAKE_PREFIX_PATH={prefix} -DCMAKE_BUILD_TYPE=Release"
    )
    output = user.run(f"{configure}; cmake --build no-nvcc; no-nvcc/collatz")
    assert "building for the CPU alone" in output
    assert COLLATZ in output
    assert "HEADRACE_CUDA is on, but" in user.complaint(f"{configure} -DHEADRACE_CUDA=ON")


@pytest.mark.skipif(not WITH_CUDA, reason="needs a build with CUDA")
def test_kernel_example_leaves_another_release_of_cuda_alone(user, prefix):
    output = user.run(
        f"""
        printf '#!/bin/sh\\necho release 99.1' > other-nvcc
        chmod +x other-nvcc
        export CUDACXX=$PWD/other-nvcc CMAKE_PREFIX_PATH={prefix}
        cmake -S {user.checkout}/examples/kernel_project -B other-cuda
        """
    )
    assert "building for the CPU alone: this headrace was built with CUDA" in output


def test_shared_library_and_each_header_alone(user, prefix):
    output = user.run(
        f"{CACHED} cmake -S {user.checkout}/tests/package/consumer -B consumer -DCMAKE_PREFIX_PATH={prefix}\n"
        f"cmake --build consumer --target all each_header; consumer/consumer"
    )
    assert "score 14\n524 steps\n" in output
    headers = {path.relative_to(ROOT) for path in ROOT.glob("include/**/*.*")}
    assert {path.relative_to(prefix) for path in prefix.glob("include/**/*.*")} == headers


def test_a_component_needs_only_its_own_libraries(user, prefix):
    no_png = "set(CMAKE_DISABLE_FIND_PACKAGE_PNG ON)\n"
    user.run(configure_with(user, prefix, no_png + "find_package(headrace REQUIRED COMPONENTS core)"))
    script = configure_with(user, prefix, no_png + "find_package(headrace REQUIRED COMPONENTS seq)")
    assert "need the development packages of: PNG" in user.complaint(script)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("COMPONENTS sequence", "no component 'sequence'. There are: core, io,"), ("99", 'version "99"')],
)
def test_a_request_that_cannot_be_met(user, prefix, arguments, message):
    assert message in user.complaint(
        configure_with(user, prefix, f"find_package(headrace {arguments} REQUIRED)")
    )


def test_source_build_names_all_that_it_lacks(user):
    hidden = " ".join(f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("hwy", "TBB", "Zstd"))
    complaint = user.complaint(f"cmake -B build-lacking {hidden}", user.checkout)
    assert "sudo apt install libhwy-dev libtbb-dev libzstd-dev " in complaint


def test_source_build_names_a_missing_compiler(user):
    script = "env -u CMAKE_TOOLCHAIN_FILE CXX=missing++ cmake -B build-no-compiler"
    assert "sudo apt install g++ cmake " in user.complaint(script, user.checkout)


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs Debian's tools")
def test_debian_package(user, prefix):
    user.run(f"cpack --config {BUILD}/CPackConfig.cmake -B deb -D CPACK_DEBIAN_COMPRESSION_TYPE=none")
    (package,) = user.home.glob(f"deb/headrace_{VERSION}_*.deb")
    depends = [entry.split()[0] for entry in user.run(f"dpkg-deb -f {package} Depends").split(",")]
    assert {"libc6", "libfmt-dev", "libtbb-dev", "libtbb12", "libzstd-dev"} <= set(depends)
    assert not [name for name in depends if "mpi" in name or "cuda" in name]

    output = user.run(f"dpkg-deb -x {package} deb/tree; deb/tree/usr/bin/headrace seq align {GENOMES}")
    assert f"AS:i:{GENOMES_SCORE}" in output
    for name in ("doc/headrace/copyright", "doc/headrace/docs/install.md", "zsh/site-functions/_headrace"):
        assert (user.home / "deb/tree/usr/share" / name).is_file()
