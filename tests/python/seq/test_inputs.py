import gzip
import os
from pathlib import Path

import headrace
import numpy as np
import pandas as pd
import pytest
from headrace import seq
from support import HUMAN, PROTEINS, QUERY, bases, write_fasta


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("form", [str, str.lower, str.encode, np.str_, lambda text: bytearray(text, "ascii")])
def test_letters(form):
    assert seq.align(form("GATTACA"), form("GATCACA"), mode="global").cigar == "3=1X3="


@pytest.mark.parametrize("form", [str, Path])
def test_paths(form):
    Path("a.fa.gz").write_bytes(gzip.compress(b">first\nGATT\nACA\n"))
    write_fasta(Path("b_2"), {"second": "GATCACA"})
    found = seq.align(form("a.fa.gz"), form("b_2"), mode="global")
    assert (found.query, found.target, found.cigar) == ("first", "second", "3=1X3=")


def test_the_letters_of_a_file_name_are_never_aligned():
    write_fasta(Path("cat"), {"a": "GGGG"})
    for query in ("cat", ["ACGT", "cat"]):
        with pytest.raises(headrace.InputError, match="could be letters or the file"):
            seq.align(query, "CAT")
    with pytest.raises(FileNotFoundError, match=r"missing\.fa"):
        seq.align("missing.fa", "CAT")
    with pytest.raises(headrace.InputError, match=r"'\.' at index 1"):
        seq.align(b"a.fa", "CAT")
    assert seq.align(b"cat", "CAT").score == 6
    assert seq.align("./cat", "GGGG").score == 8


def test_the_name_of_a_folder_or_of_a_missing_database_is_not_searched_silently():
    Path("data").mkdir()
    with pytest.raises(headrace.InputError, match="could be letters or the file"):
        seq.search(QUERY, "data")
    with pytest.warns(headrace.InputWarning, match="there is no file 'swissprot'") as caught:
        seq.search(QUERY, "swissprot")
    assert caught[0].filename == __file__
    with pytest.warns(headrace.InputWarning, match="there is no file 'reads'"):
        seq.find("EAD", "reads")
    assert seq.find("gat", "gattaca", strand="forward").num_rows == 1


def test_a_matrix_file_may_have_a_built_in_name():
    Path("BLOSUM62").write_text("   W   F\nW 100   0\nF   0   1\n")
    assert seq.align("WW", "WW", matrix=Path("BLOSUM62"), alphabet="protein").score == 200
    assert seq.align("WW", "WW", matrix="BLOSUM62", alphabet="protein").score == 22


def test_biopython():
    pytest.importorskip("Bio")
    from Bio import SeqIO
    from Bio.Seq import MutableSeq, Seq
    from Bio.SeqRecord import SeqRecord

    found = seq.align(SeqRecord(Seq("GATTACA"), id="mine"), MutableSeq("GATCACA"), mode="global")
    assert (found.query, found.target, found.cigar) == ("mine", "target", "3=1X3=")
    outfmt = "std stitle"
    expected = seq.search(QUERY, PROTEINS, outfmt=outfmt)
    records = list(SeqIO.parse(PROTEINS, "fasta"))
    for database in (SeqIO.parse(PROTEINS, "fasta"), records, SeqIO.to_dict(records)):
        assert seq.search(SeqIO.read(QUERY, "fasta"), database, outfmt=outfmt) == expected


@pytest.mark.parametrize(
    ("records", "names"),
    [
        (["CCCC", "GATTACA"], ["1"]),
        (iter([b"GATTACA", "GATTACA"]), ["0", "1"]),
        (np.array(["GATTACA"]), ["0"]),
        ({"E. coli": "GATTACA", 7: "GATTACA", "é": "GATTACA"}, ["E. coli", "7", "é"]),
        ([("named", "GATTACA"), "GATTACA"], ["named", "1"]),
        (pd.Series(["CCCC", "GATTACA"], index=["x", "y"]), ["y"]),
        (["GATTACA", Path("a.fa"), "a.fa", "GATTACA"], ["0", "filed", "filed", "3"]),
        ([], []),
    ],
)
def test_collections(records, names):
    write_fasta(Path("a.fa"), {"filed": "GATTACA"})
    assert list(seq.find("GATTACA", records).record) == names


def test_names_keep_their_spaces():
    queries, targets = {"a b": bases(60)}, {"c d": bases(60)}
    hits = seq.search(queries, targets)
    assert (hits.qseqid[0], hits.sseqid[0]) == ("a b", "c d")
    for zipped in (False, True):
        (found,) = seq.align(queries, targets, zip=zipped)
        assert (found.query, found.target) == ("a b", "c d")
    assert seq.find({"p\tq r": "GGGATTAGATACCC"}, HUMAN).pattern[0] == "p\tq r"


def test_an_iterator_against_itself():
    letters = iter(["ACGT", "GGCA"])
    assert len(seq.align(letters, letters)) == 4


def test_nothing_to_do():
    assert len(seq.align([], "ACGT")) == len(seq.align("ACGT", [])) == len(seq.align([], [], zip=True)) == 0
    assert seq.search([], PROTEINS).num_rows == seq.search(QUERY, []).num_rows == 0
    assert seq.grep([], HUMAN).num_rows == seq.grep("A", []).num_rows == 0
    assert seq.align("", "ACGT", mode="global").cigar == "4D"


def test_files_of_patterns():
    Path("list.txt").write_text("GGGATTAGATACCC\n")
    assert list(seq.find("list.txt", HUMAN).start) == [1072]
    assert list(seq.grep(Path("list.txt"), b"a\nGGGATTAGATACCC\nlist.txt").line_number) == [2]
    assert list(seq.grep("list.txt", b"a\nGGGATTAGATACCC\nlist.txt").line_number) == [3]


def test_bytes_that_are_not_utf8():
    assert list(seq.grep("é", b"\xff \xc3\xa9").text) == ["\\xff é"]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: seq.align(5, "A"), TypeError, "query must be letters.*not int"),
        (lambda: seq.align("A", [None]), TypeError, "target: a sequence must be.*NoneType"),
        (lambda: seq.align("AC-GT", "A"), ValueError, "'-' at index 2"),
        (lambda: seq.find("ACG", ["ACG", "AC\nG"]), ValueError, "records: the sequence '1'.*index 2"),
        (lambda: seq.align(Path("missing"), "A"), FileNotFoundError, "missing"),
        (lambda: seq.align(Path(), "A"), IsADirectoryError, "directory"),
        (lambda: seq.grep("A", "missing"), FileNotFoundError, "missing"),
        (lambda: seq.grep(1, HUMAN), TypeError, "patterns"),
        (lambda: seq.align("A", "A", matrix=Path("missing")), FileNotFoundError, "missing"),
        (lambda: seq.align("A", "A", matrix="BLOSUM1"), ValueError, "neither a file nor a matrix"),
        (lambda: seq.align("A", "A", mode="glocal"), ValueError, "mode must be one of local, global"),
        (lambda: seq.align("A", "A", mode="local", free_ends=["all"]), ValueError, "free ends"),
        (lambda: seq.align("A", "A", gap_open=-5), ValueError, "penalties are subtracted"),
        (lambda: seq.align("A", "A", match="2"), TypeError, "match must be a number, not str"),
        (lambda: seq.align("A", "A", score_only="no"), TypeError, "score_only must be True or False"),
        (lambda: seq.align("A", "A", query_region="x"), ValueError, "query_region"),
        (lambda: seq.align(["A"], ["A", "C"], zip=True), ValueError, "query has 1 and target has 2"),
        (lambda: seq.align("A", "A", device="tpu"), ValueError, "'tpu' is not a device"),
        (lambda: seq.align("A", "A", device="gpu:99"), headrace.ResourceError, "cannot use the GPU"),
        (lambda: seq.align("A", "A", threads=0), ValueError, "threads must be at least 1"),
        (lambda: seq.align("A", "A", threads=1.5), TypeError, "threads must be an int"),
        (lambda: seq.align("A", "A", max_memory="much"), ValueError, "not a size"),
        (lambda: seq.align(HUMAN, HUMAN, max_memory=100), MemoryError, "limit is 100 B"),
        (lambda: seq.search(HUMAN, PROTEINS), ValueError, "give translate=True"),
        (lambda: seq.search(QUERY, PROTEINS, evalue=0), ValueError, "evalue must be above 0"),
        (lambda: seq.search(QUERY, PROTEINS, outfmt=["nope"]), ValueError, "no column 'nope'"),
        (lambda: seq.search(QUERY, PROTEINS, genetic_code=2), ValueError, "needs translate"),
        (lambda: seq.find("ACG", "ACG", errors=2**40), ValueError, "errors must be at most"),
        (lambda: seq.grep("A", HUMAN, errors=1, only_matching=True), ValueError, "no one start"),
    ],
)
def test_errors(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_files_that_cannot_be_used():
    Path("bad.fa").write_text(">a\nAC1T\n")
    with pytest.raises(headrace.InputError, match=r"bad\.fa.*2"):
        seq.align("bad.fa", "A")
    with HUMAN.open() as file, pytest.raises(TypeError, match="give its path"):
        seq.align(file, "A")
    os.mkfifo("a.pipe")
    with pytest.raises(headrace.InputError, match="cannot be read twice"):
        seq.align("a.pipe", "a.pipe")
    Path("bad.fa:1").touch()
    with pytest.raises(headrace.InputError, match="cannot be told apart"):
        seq.grep("A", ["bad.fa", "bad.fa:1"])


def test_warnings_point_at_the_caller_and_name_keywords():
    letters = bases(2000)
    with pytest.warns(headrace.InputWarning, match="try strand='both'") as caught:
        seq.align(letters, letters[::-1].translate(str.maketrans("ACGT", "TGCA")))
    assert caught[0].filename == __file__
    with pytest.warns(headrace.InputWarning, match="gap"):
        seq.find("ACG", write_fasta(Path("gapped.fa"), {"a": "AC-GT"}))
    with pytest.warns(headrace.InputWarning, match="no E-values"):
        assert np.isnan(seq.search(QUERY, PROTEINS, gap_open=3).evalue).all()
