import json
import pickle
import shutil

import headrace
import numpy as np
import pytest
from headrace import phylo
from support import ROOT, command

EXAMPLES = ROOT / "examples" / "phylo"
NEXUS, FASTA, TREE = (EXAMPLES / f"simulated.{ending}" for ending in ("nex", "fa", "nwk"))
MODEL = "HKY{4}+F+G4{0.5}"


def test_lnl_is_the_commands(device):
    found = phylo.lnl(FASTA, TREE, model=MODEL, precision="double", device=device)
    expected = json.loads(
        command("phylo", "lnl", FASTA, "--tree", TREE, "--model", MODEL, "--precision=double", "--json")
    )
    assert (found, found.lnpr) == pytest.approx((expected["lnl"], expected["lnpr"]), rel=1e-12)
    assert found.device.startswith(device)
    assert found.divisions == [found.lnl]
    assert pickle.loads(pickle.dumps(found)).lnpr == found.lnpr


def test_lnl_takes_rows_and_newick_text():
    rows = {"Homo sapiens": "A", "b": "A", "c": "C"}
    change = (1 - np.exp(-4 / 3 * 0.3)) / 4
    found = phylo.lnl(rows, "[&U] ('Homo sapiens':0,b:0,c:0.3);", model="JC")
    assert found == pytest.approx(np.log(change / 4))
    with pytest.warns(headrace.InputWarning, match="Revmat, Pi"):
        assert phylo.lnl(rows, "(Homo_sapiens:0,b:0,c:0.3);", set={"nst": 6}) == pytest.approx(found)


def test_errors_name_their_causes(tmp_path):
    with pytest.raises(FileNotFoundError):
        phylo.lnl(FASTA, tmp_path / "none.nwk")
    with pytest.raises(headrace.InputError, match="needs a tree"):
        phylo.lnl(FASTA)
    with pytest.raises(headrace.InputError, match="did you mean 'ngen'"):
        phylo.check(NEXUS, set={"ngem": 5})
    with pytest.raises(headrace.InputError, match="precision"):
        phylo.check(NEXUS, precision="half")
    with pytest.raises(headrace.InputError, match="burn-in"):
        phylo.sump(EXAMPLES / "sampled", burn_in=-1)
    with pytest.raises(headrace.InputError, match="png"):
        phylo.run(NEXUS, output=tmp_path, plot=tmp_path / "plot.doc")
    assert not list(tmp_path.iterdir())


def test_a_resumed_run_writes_the_commands_files(tmp_path, device):
    command("phylo", "run", NEXUS, "--set=ngen=3000", "--seed=4", f"--device={device}", "-o", tmp_path / "a")
    keywords = {"seed": 4, "output": tmp_path / "b", "device": device}
    phylo.run(NEXUS, set="ngen=1000", **keywords)
    with pytest.raises(headrace.InputError, match="is there already"):
        phylo.run(NEXUS, **keywords)
    done = phylo.run(NEXUS, set={"ngen": 3000, "append": True}, plot=tmp_path / "plot.png", **keywords)
    assert (done.analyses[0].resumed_at, done.analyses[0].name) == (1000, str(tmp_path / "b"))
    for ending in ("run1.p", "run2.t", "pstat", "con.tre"):
        assert (tmp_path / f"b.{ending}").read_bytes() == (tmp_path / f"a.{ending}").read_bytes()
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert done.sump.parameters == phylo.sump(tmp_path / "a").parameters
    assert done.sumt.consensus in repr(done)


def test_sump_agrees_with_numpy(tmp_path):
    for run in (1, 2):
        shutil.copy(EXAMPLES / f"sampled.run{run}.p", tmp_path)
    found = phylo.sump(sorted(tmp_path.iterdir()), burn_in=5)
    assert len(list(tmp_path.iterdir())) == 2
    lengths = np.concatenate([np.loadtxt(file, skiprows=2)[5:, 3] for file in tmp_path.iterdir()])
    row = list(found.parameters.rows())[1]
    assert (row["name"], row["mean"], row["variance"]) == (
        "TL",
        *map(pytest.approx, (lengths.mean(), lengths.var(ddof=1))),
    )
    assert len(found.traces[0]["TL"]) == found.burn_in + found.samples


def test_dendropy_reads_our_trees_and_finds_the_same_splits(tmp_path):
    dendropy = pytest.importorskip("dendropy")
    source = tmp_path / "names.nex"
    source.write_text(NEXUS.read_text().replace("sp_c", "'it''s (c)'"))
    found = phylo.run(source, set={"ngen": 5000}, seed=1, output=tmp_path / "a").sumt
    taxa = dendropy.TaxonNamespace()
    trees = dendropy.TreeList(taxon_namespace=taxa)
    for run in (1, 2):
        trees.read(path=tmp_path / f"a.run{run}.t", schema="nexus", tree_offset=found.burn_in)
    assert taxa[2].label == "it's (c)"
    for split in found.splits.rows():
        members = [taxon for taxon, mark in zip(taxa, split["taxa"], strict=True) if mark == "*"]
        assert trees.frequency_of_bipartition(taxa=members) == pytest.approx(split["probability"])
    consensus = dendropy.Tree.get(path=tmp_path / "a.con.tre", schema="nexus", taxon_namespace=taxa)
    plain = dendropy.Tree.get(data=found.consensus, schema="newick", taxon_namespace=taxa)
    assert dendropy.calculate.treecompare.euclidean_distance(consensus, plain) < 1e-6
    weighed = dendropy.TreeList.get(path=tmp_path / "a.trprobs", schema="nexus", store_tree_weights=True)
    assert [tree.weight for tree in weighed] == pytest.approx(list(found.topologies.values()), abs=1e-6)
    assert len(taxa) == 10
