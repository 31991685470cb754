import pickle

import numpy as np
import pandas as pd
import pytest
from headrace import InputError, mining
from scipy import spatial, stats
from sklearn import base, cluster, model_selection, neighbors, pipeline, preprocessing

RANDOM = np.random.default_rng(1)
CLASSES = np.arange(600) % 4
ROWS = RANDOM.normal(size=(600, 9)) + 1.5 * RANDOM.normal(size=(4, 9))[CLASSES]


@pytest.mark.parametrize("tol", [0, 1e-2])
def test_kmeans_is_scikit_learns(tol):
    weights = np.arange(600) % 5
    settings = {"n_clusters": 7, "init": ROWS[:7], "n_init": 1, "tol": tol}
    ours, theirs = (
        kind(**settings).fit(ROWS, sample_weight=weights) for kind in (mining.KMeans, cluster.KMeans)
    )
    assert np.array_equal(ours.labels_, theirs.labels_)
    assert (ours.n_iter_, ours.inertia_) == pytest.approx((theirs.n_iter_, theirs.inertia_))
    ours = pickle.loads(pickle.dumps(ours))
    assert np.array_equal(ours.predict(-ROWS[:3]), theirs.predict(-ROWS[:3]))
    assert np.allclose(ours.transform(-ROWS), theirs.transform(-ROWS))


def test_estimators_work_in_a_search_over_a_pipeline():
    scores = [
        model_selection.GridSearchCV(
            pipeline.make_pipeline(preprocessing.StandardScaler(), kind()),
            {"kneighborsclassifier__n_neighbors": [1, 4]},
        )
        .fit(ROWS, np.array(list("dcba"))[CLASSES])
        .cv_results_["mean_test_score"]
        for kind in (mining.KNeighborsClassifier, neighbors.KNeighborsClassifier)
    ]
    assert np.array_equal(*scores)
    table = pd.DataFrame({"a": [1, 2], "b": [True, False]})
    with pytest.raises(InputError, match="same order"):
        mining.KMeans(2).fit(table).predict(table[["b", "a"]])
    with pytest.raises(InputError, match="not fitted"):
        base.clone(mining.KMeans(3).fit(ROWS)).predict(ROWS)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_neighbours_of_shifted_floats_are_scipys(metric):
    rows = (ROWS + 1000).astype("float32")
    distances = spatial.distance.cdist(rows, rows, metric) + np.diag(np.full(600, np.inf))
    found = mining.NearestNeighbors(3, metric=metric).fit(rows).kneighbors()
    assert np.array_equal(found.rows, distances.argsort(axis=1, kind="stable")[:, :3])


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_correlations_are_scipys_and_pandass(method):
    rows = ROWS.T.round(1)[:, :40]
    found = mining.corr(rows, method=method)
    expected = np.array([tuple(getattr(stats, f"{method}r")(*rows[pair])) for pair in found.pairs])
    assert np.allclose(np.c_[found.r, found.p], expected, rtol=1e-9, atol=0)
    assert np.allclose(found.q, stats.false_discovery_control(expected[:, 1]), atol=0)
    rows[ROWS.T[:, 40:80] > 2] = np.nan
    assert np.allclose(
        mining.corr_matrix(rows, method=method, missing="pairwise"), pd.DataFrame(rows.T).corr(method)
    )


def test_baskets_come_as_lists_tables_or_files(tmp_path):
    (tmp_path / "b.csv").write_text("a,b\n" * 7 + "a\n" * 93)
    table = pd.DataFrame({"a": True, "b": np.arange(100) < 7})
    for source in ([["a", "b"]] * 7 + [["a"]] * 93, table, tmp_path / "b.csv"):
        assert mining.itemsets(source, 0.07) == [(("a",), 100), (("b",), 7), (("a", "b"), 7)]
    assert len(mining.itemsets(np.tril(np.ones((6, 2), int)), 5 / 6)) == 3
    with pytest.raises(InputError, match="no basket has the item 'c'"):
        mining.rules(table, 0.07, rhs="c")


def test_a_table_is_read_with_its_names(tmp_path):
    (tmp_path / "t.csv").write_text("name,a,b\nx,1,2\ny,3,4\n")
    rows = mining.Rows.read(tmp_path / "t.csv", ["b"])
    assert (rows.row_names, mining.topk(rows, [2], 1).values.tolist()) == (["x", "y"], [[8]])


def test_kmeans_starts_at_random_rows_from_numpys_state():
    rows = np.arange(40.0).reshape(20, 2)
    first, second = (
        mining.KMeans(20, init="random", random_state=np.random.RandomState(1)).fit(rows) for _ in range(2)
    )
    assert first.inertia_ == 0
    assert first.labels_.tolist() == second.labels_.tolist() != list(range(20))
