import inspect
import json
import math
import re
import typing

import pytest
from headrace import seq
from support import HUMAN, ORANG, PROTEINS, QUERY, bases, command, flags_for, write_fasta

# Flags that say what to read or how to print, which arguments and results do here.
WITHOUT_KEYWORD = {
    "align": "format plot",
    "search": "",
    "find": "format pattern pattern_file",
    "grep": "regexp file fixed_strings text silent with_filename no_filename line_number byte_offset",
}


def flags_of(job):
    """Each flag's text in the help, by its keyword."""
    pieces = re.split(r"^ {2,6}(?:-\w, )?--([\w-]+)", command("seq", job, "--help"), flags=re.MULTILINE)
    return {
        name.replace("-", "_"): " ".join(text.split("\n\n")[0].split())
        for name, text in zip(pieces[1::2], pieces[2::2], strict=True)
    }


def keywords_of(job):
    parameters = inspect.signature(getattr(seq, job)).parameters.values()
    return {each.name: each.default for each in parameters if each.kind == each.KEYWORD_ONLY}


@pytest.mark.parametrize("job", WITHOUT_KEYWORD)
def test_keywords_are_the_flags(job):
    others = {"help", "version", "output", "json", "quiet", *WITHOUT_KEYWORD[job].split()}
    assert set(keywords_of(job)) == set(flags_of(job)) - others


@pytest.mark.parametrize("job", WITHOUT_KEYWORD)
def test_defaults_and_choices_are_in_the_help(job):
    flags, hints = flags_of(job), typing.get_type_hints(getattr(seq, job))
    for name, default in keywords_of(job).items():
        if default not in (None, False):
            assert re.search(rf"[Dd]efault: {default}\b", flags[name]), name
        for hint in (hints[name], *typing.get_args(hints[name])):
            if typing.get_origin(hint) is typing.Literal:
                assert all(word in flags[name] for word in typing.get_args(hint)), name


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"mode": "global", "preset": "edit"},
        {"mode": "overlap", "preset": "emboss", "strand": "both"},
        {
            "free_ends": "query-start,target-end",
            "match": 1,
            "mismatch": 1.5,
            "gap_open": 2,
            "gap_extend": 0.5,
        },
        {
            "free_ends": "query-start",
            "query_region": "MT_human:1-900",
            "target_region": "MT_orang:1-700",
        },
        {"mode": "semiglobal", "query_region": "MT_human:1,001-1,200", "matrix": "NUC.4.4", "no_prune": True},
        {"score_only": True, "alphabet": "dna", "mode": "global", "threads": 1, "max_memory": "64M"},
    ],
)
def test_align(keywords, device):
    expected = json.loads(command("seq", "align", HUMAN, ORANG, "--json", *flags_for(keywords)))
    found = seq.align(HUMAN, ORANG, device=device, **keywords)
    assert found.device.startswith(device)
    assert (found.query_begin + 1, found.target_begin + 1) == (
        expected["query_start"],
        expected["target_start"],
    )
    names = (
        "query target score strand query_end target_end query_length target_length cigar matches mismatches"
    )
    for name in [*names.split(), "insertions", "deletions"]:
        assert getattr(found, name) == expected[name], name
    assert found.identity == pytest.approx(expected["identity"])


@pytest.mark.parametrize("keywords", [{}, {"zip": True, "mode": "global"}])
def test_many_pairs(keywords, device, tmp_path):
    queries = {f"q{index}": bases(30 + index, index) for index in range(20)}
    targets = {f"t{index}": bases(50, index) for index in range(20)}
    files = write_fasta(tmp_path / "q.fa", queries), write_fasta(tmp_path / "t.fa", targets)
    expected = json.loads(command("seq", "align", *files, "--json", *flags_for(keywords)))["alignments"]
    found = seq.align(*files, device=device, **keywords)
    names = ["query", "target", "score", "query_end", "target_end", "cigar"]
    assert [[getattr(each, name) for name in names] for each in found] == [
        [each[name] for name in names] for each in expected
    ]
    assert seq.align(queries, targets, device=device, **keywords) == found


@pytest.mark.parametrize(
    ("queries", "keywords"),
    [
        (QUERY, {}),
        (
            QUERY,
            {
                "top": "all",
                "evalue": math.inf,
                "strand": "forward",
                "outfmt": "6 qseqid stitle score qlen sstrand",
            },
        ),
        (
            QUERY,
            {"min_score": 100, "matrix": "PAM30", "gap_open": 9, "outfmt": "6 sacc cigar btop ppos qcovs"},
        ),
        (HUMAN, {"translate": True, "genetic_code": 2, "top": 3, "outfmt": "6 std qframe qseq"}),
    ],
)
def test_search(queries, keywords, device):
    lines = command("seq", "search", queries, PROTEINS, *flags_for(keywords)).splitlines()
    found = seq.search(queries, PROTEINS, device=device, **keywords)
    assert found
    for row, line in zip(found.rows(), lines, strict=True):
        for (name, value), text in zip(row.items(), line.split("\t"), strict=True):
            if isinstance(value, float):
                rounding = {"evalue": {"rel": 0.5, "abs": 1e-180}, "bitscore": {"abs": 1}}.get(
                    name, {"abs": 0.005}
                )
                assert value == pytest.approx(float(text), **rounding), name
            else:
                assert str(value) == text, name


@pytest.mark.parametrize(
    "keywords",
    [
        {"algorithm": "wu-manber"},
        {"errors": 1, "algorithm": "myers"},
        {"errors": 1, "report": "all", "strand": "reverse"},
        {"errors": 2, "report": "best", "algorithm": "filter"},
        {"errors": 2, "hamming": True, "strand": "forward", "alphabet": "rna"},
    ],
)
def test_find(keywords, device):
    patterns = ["GGGATTAGATACCC", "CCTAYCTCACC"]
    lines = command(
        "seq", "find", "-p", patterns[0], "-p", patterns[1], HUMAN, ORANG, *flags_for(keywords)
    ).splitlines()
    found = seq.find(patterns, [HUMAN, ORANG], device=device, **keywords)
    assert ["\t".join(found), *("\t".join(map(str, row.values())) for row in found.rows())] == lines


@pytest.mark.parametrize(
    "keywords",
    [
        {"algorithm": "filter"},
        {"errors": 1},
        {"ignore_case": True, "only_matching": True},
        {"word_regexp": True},
        {"line_regexp": True},
        {"invert_match": True},
        {"count": True},
        {"files_with_matches": True},
    ],
)
def test_grep(keywords, device, tmp_path):
    files = [tmp_path / "at 12:30.txt", tmp_path / "empty", tmp_path / "b"]
    for file, text in zip(
        files, ["kinase\n1:2: a Kinase, kinases\n\nkinnase", "", "x\nlyase y\n"], strict=True
    ):
        file.write_text(text)
    lines = command(
        "seq", "grep", "-Hnb", "-e", "kinase", "-e", "lyase", *files, *flags_for(keywords)
    ).splitlines()
    found = seq.grep(["kinase", b"lyase"], files, device=device, **keywords)
    assert found
    assert [":".join(map(str, row.values())) for row in found.rows()] == lines


def test_scores_are_those_of_biopython():
    aligner = pytest.importorskip("Bio.Align").PairwiseAligner(
        match_score=2, mismatch_score=-3, open_gap_score=-7, extend_gap_score=-2
    )
    for aligner.mode in ("local", "global"):
        for seed in range(20):
            query, target = bases(40, seed), bases(25, seed) + bases(30, -seed - 100)
            assert seq.align(query, target, mode=aligner.mode).score == aligner.score(query, target)
