"""A wrong example must fail, or the other tests would prove nothing."""

import pytest
from pages import blocks_in
from reader import Reader, UnmetNeedError


def fenced(language, text, mark=None):
    return (f"<!-- {mark} -->\n" if mark else "") + f"```{language}\n{text}\n```\n"


def check_last_block(markdown, folder):
    blocks = blocks_in("page.md", markdown)
    Reader(blocks, folder).check(blocks[-1])


@pytest.mark.parametrize(
    "markdown",
    [
        fenced("text", "a  b", "file: words") + fenced("sh", "echo 1; cat words") + fenced("", "a b"),
        fenced("console", "$ seq \\\n  3\n1\n...\n$ true"),
        fenced("pycon", ">>> a = 2") + fenced("pycon", ">>> a + 1\n3"),
        fenced("python", "print(6 * 7)") + fenced("text", "42"),
        fenced("cpp", "struct Features {\n// ...\nFeatures features();"),
        "1. In a list:\n\n   ~~~sh\n   true\n   ~~~\n",
    ],
)
def test_a_right_example_passes(markdown, tmp_path):
    check_last_block(markdown, tmp_path)


@pytest.mark.parametrize(
    ("markdown", "message"),
    [
        (fenced("sh", "false | cat\ntrue"), "ended with 1"),
        (fenced("sh", "headrace devices --no-such-flag"), "unknown flag"),
        (fenced("console", "$ seq 3\n1\n2"), "printed"),
        (fenced("sh", "echo 142") + fenced("text", "42"), "printed"),
        (fenced("text", "42"), "no block before"),
        (fenced("python", "1 / 0"), "ZeroDivisionError"),
        (fenced("pycon", ">>> 1 + 1\n3"), "Expected"),
        (fenced("pycon", "1 + 1"), "must have a line"),
        (fenced("cpp", "Features features();\n// ...\nstruct Features {"), "neither"),
        (fenced("ruby", "puts 1"), "nothing runs"),
        (fenced("sh", "true", "needs: gpus"), "does not know"),
        (fenced("sh", "true", "need: gpu"), "is unknown"),
        (fenced("sh", "if true", "needs: root"), "syntax error"),
        (fenced("sh", "true", "needs: install"), "nothing would run"),
        (fenced("text", "a", "file: unused"), "no later block"),
        (fenced("sh", "false", "diagram"), "no diagram"),
    ],
)
def test_a_wrong_example_fails(markdown, message, tmp_path):
    with pytest.raises(AssertionError, match=message):
        check_last_block(markdown, tmp_path)


def test_output_is_skipped_with_its_example(tmp_path, monkeypatch):
    monkeypatch.delenv("HEADRACE_DOCS_MAY_USE", raising=False)
    with pytest.raises(UnmetNeedError, match="cluster"):
        check_last_block(fenced("sh", "false", "needs: cluster") + fenced("text", "42"), tmp_path)


def test_a_whole_program_is_built_and_run(tmp_path):
    program = (
        "#include <headrace/core/version.hpp>\nint main() { return headrace::version().empty() ? 0 : 7; }"
    )
    with pytest.raises(AssertionError, match="ended with 7"):
        check_last_block(fenced("cpp", program), tmp_path)
