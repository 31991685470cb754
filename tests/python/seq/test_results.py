import copy
import dataclasses
import pickle

import pandas as pd
import pytest
from headrace import seq
from support import HUMAN, PROTEINS, QUERY

RESULTS = {
    "search": lambda: seq.search(QUERY, PROTEINS),
    "no hits": lambda: seq.search(QUERY, PROTEINS, min_score=1e6),
    "find": lambda: seq.find("GATTA", HUMAN),
    "no matches": lambda: seq.find("GATTACAGATTACAGATTACA", HUMAN),
    "grep": lambda: seq.grep("GATTA", HUMAN),
    "pairs": lambda: seq.align(["ACGT", "GGCA"], "ACGGCA").table,
}


@pytest.mark.parametrize("name", RESULTS)
def test_pandas_takes_a_table_with_its_types(name):
    table = RESULTS[name]()
    frame = pd.DataFrame(table)
    assert list(frame.columns) == list(table)
    assert frame.to_dict("records") == list(table.rows())
    assert len(frame) == table.num_rows
    assert bool(table) == (not name.startswith("no "))
    for column in {"qstart", "start", "line_number", "query_end"} & set(table):
        assert frame[column].dtype == "int64"


@pytest.mark.parametrize(
    "make", [*RESULTS.values(), lambda: seq.align("ACGT", "AGT"), lambda: seq.align(["A"], "A")]
)
def test_results_pickle_and_copy(make):
    result = make()
    for twin in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert (type(twin), twin, repr(twin)) == (type(result), result, repr(result))
    assert result != seq.find("ACG", "ACG")


def test_long_results_have_a_short_repr():
    table = seq.find("GATTA", HUMAN)
    lines = repr(table).splitlines()
    assert (len(lines), lines[-1]) == (13, f"[{table.num_rows} rows]")
    assert len(repr(seq.align("ACGT" * 500, "ACT" * 500, mode="global"))) < 150


@pytest.mark.parametrize("score_only", [False, True])
def test_many_alignments_are_each_as_alone(score_only):
    queries, target = ["GATTACA", "TGTAATC", ""], "CCGATTACACC"
    keywords = {"strand": "both", "score_only": score_only}
    alone = [seq.align(query, target, **keywords) for query in queries]
    alone = [dataclasses.replace(each, query=str(index)) for index, each in enumerate(alone)]
    many = seq.align(queries, target, **keywords)
    assert (list(many), many[-1], list(many[1:])) == (alone, alone[2], alone[1:])
    assert list(pd.DataFrame(many).score) == [14, 14, 0]
    assert (alone[1].strand, alone[1].cigar) == ("-", None if score_only else "7=")
    with pytest.raises(IndexError):
        many[3]


def test_ranges_are_slices():
    target = "CCGATTACACC"
    found = seq.align("GATTACA", target)
    assert target[found.target_begin : found.target_end] == "GATTACA"


def test_a_collection_of_one_is_still_a_collection():
    assert isinstance(seq.align([HUMAN], "GATTACA"), seq.Alignments)
    assert isinstance(seq.align("A", "A", zip=True), seq.Alignments)
    assert isinstance(seq.align(QUERY, PROTEINS), seq.Alignments)
