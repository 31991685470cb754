import ast
import doctest
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
import typing

import headrace
import pytest
from headrace import _native
from support import ROOT, command, run_python

MODULES = [headrace.__name__, *(each.name for each in pkgutil.walk_packages(headrace.__path__, "headrace."))]
JOBS = [
    job
    for module in (getattr(headrace, name) for name in headrace.__all__)
    if inspect.ismodule(module)
    for job in (getattr(module, name) for name in module.__all__)
    if inspect.isfunction(job)
]


def test_version():
    assert re.fullmatch(r"\d+\.\d+\.\d+", headrace.__version__)
    assert headrace.__version__ in command("--version")


def test_small_calls_load_neither_cuda_nor_numpy():
    code = """
        import sys, headrace
        print("headrace._native" in sys.modules)
        headrace.seq.align("ACGT", "AGT")
        print("numpy" in sys.modules, "libcuda.so" in open("/proc/self/maps").read())
    """
    assert run_python(code).split() == ["False"] * 3


def test_names():
    assert set(headrace.__all__) <= set(dir(headrace))
    assert not hasattr(headrace, "nothing")
    for name in set(headrace.core.__all__) - {"TopK"}:
        assert getattr(headrace, name) is getattr(headrace.core, name)


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.__name__)
def test_every_job_has_the_common_keywords_and_an_example(job):
    assert {"device", "threads", "max_memory", "return"} <= set(typing.get_type_hints(job))
    assert ">>> " in job.__doc__


def test_the_overloads_of_align_have_all_its_keywords():
    hints = typing.get_type_hints(headrace.seq.align)
    options = typing.get_type_hints(headrace.seq._align._Options)
    assert options == {name: hints[name] for name in hints.keys() - {"query", "target", "zip", "return"}}


@pytest.mark.parametrize("name", [name for name in MODULES if name != "headrace._native"])
def test_docstrings(name):
    assert doctest.testmod(importlib.import_module(name)).failed == 0


def check_stub(body, native):
    declared = set()
    for node in body:
        if isinstance(node, ast.ClassDef):
            check_stub(node.body, getattr(native, node.name))
        elif isinstance(node, ast.FunctionDef):
            signature = getattr(native, node.name).__doc__.splitlines()[0]
            names = re.findall(r"(?:\(|, )([a-z_]\w*)(?=[:,)])", signature.partition(" -> ")[0])
            assert names == [each.arg for each in node.args.args], signature
        declared.add(getattr(node, "name", None))
    public = {name for name, value in vars(native).items() if callable(value) and not name.startswith("_")}
    assert public <= declared


@pytest.mark.parametrize(
    "stub", sorted(ROOT.glob("python/headrace/_native/*.pyi")), ids=lambda path: path.stem
)
def test_stubs_describe_the_native_half(stub):
    check_stub(
        ast.parse(stub.read_text()).body, _native if stub.stem == "__init__" else getattr(_native, stub.stem)
    )


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/python/*.py")), ids=lambda path: path.stem)
def test_examples_print_what_they_say(example):
    expected = re.search(r"It prints, among other things: (.*)", example.read_text())[1]
    assert expected in subprocess.check_output([sys.executable, example], text=True, timeout=60)


def test_devices():
    found = headrace.devices()
    assert f"{found.cpu.usable_threads} threads" in repr(found)
    assert (found.problem is None) == bool(found.gpus)
