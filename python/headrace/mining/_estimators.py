"""Estimators that follow scikit-learn's conventions, and work in its pipelines, without needing it."""

import dataclasses
import importlib
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from headrace._errors import InputError
from headrace.mining._rows import Clusters, kmeans, knn, on_host, take_rows

Self = TypeVar("Self", bound="_Estimator")


@dataclass(eq=False, kw_only=True)
class _Estimator:
    _estimator_type: ClassVar[str | None] = None

    device: str = "auto"
    threads: int | None = None
    max_memory: int | str | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def set_params(self: Self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise InputError(f"{type(self).__name__} has no parameter {min(unknown)!r}")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        utils = importlib.import_module("sklearn.utils")
        classifies = self._estimator_type == "classifier"
        return utils.Tags(
            self._estimator_type,
            utils.TargetTags(required=classifies),
            transformer_tags=utils.TransformerTags() if hasattr(self, "transform") else None,
            classifier_tags=utils.ClassifierTags() if classifies else None,
        )

    def _resources(self) -> dict[str, Any]:
        return {"device": self.device, "threads": self.threads, "max_memory": self.max_memory}

    def _take(self, table: Any) -> Any:
        rows = take_rows(table, "X")
        self.n_features_in_ = rows.shape[1]
        self._columns = list(getattr(table, "columns", ()))
        return rows.array

    def _require_fit(self, table: Any) -> None:
        if not hasattr(self, "n_features_in_"):
            raise InputError(f"this {type(self).__name__} is not fitted yet; call fit first")
        if self._columns and list(getattr(table, "columns", self._columns)) != self._columns:
            raise InputError("X must have the columns that were fitted, in the same order")


@dataclass(eq=False)
class KMeans(_Estimator):
    """`fit` sets `cluster_centers_`, `labels_`, `inertia_` and `n_iter_`."""

    __module__ = "headrace.mining"
    _estimator_type = "clusterer"

    n_clusters: int = 8
    _: dataclasses.KW_ONLY
    init: Any = "k-means++"
    n_init: int | str = "auto"
    max_iter: int = 300
    tol: float = 1e-4
    random_state: int | np.random.RandomState | None = None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "KMeans":
        draws = isinstance(self.init, str) and self.init != "first"
        state = self.random_state
        restarts: Any = self.n_init if draws and self.n_init != "auto" else 1
        found = kmeans(
            self._take(X),
            self.n_clusters,
            init=self.init,
            weights=sample_weight,
            restarts=restarts,
            max_iter=self.max_iter,
            tol=self.tol,
            seed=state.randint(2**31) if isinstance(state, np.random.RandomState) else state,
            **self._resources(),
        )
        self.labels_, self.cluster_centers_, _, self.inertia_, self.n_iter_, _ = found
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        return self.fit(X, y, sample_weight).labels_

    def predict(self, X: Any) -> Any:
        return self._assign(X, None).labels

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The inertia, negated."""
        return -self._assign(X, sample_weight).inertia

    def transform(self, X: Any) -> NDArray[Any]:
        """Each row's distance from each centre, on the host."""
        self._require_fit(X)
        values, centres = map(
            on_host, knn(self.cluster_centers_, X, len(self.cluster_centers_), **self._resources())
        )
        return np.take_along_axis(values, centres.argsort(axis=1), axis=1)

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> NDArray[Any]:
        return self.fit(X, y, sample_weight).transform(X)

    def _assign(self, table: Any, weights: Any) -> Clusters:
        self._require_fit(table)
        centres = self.cluster_centers_
        return kmeans(table, len(centres), init=centres, weights=weights, max_iter=0, **self._resources())


@dataclass(eq=False)
class NearestNeighbors(_Estimator):
    """The metric is "euclidean", "cosine" or "ip"."""

    __module__ = "headrace.mining"

    n_neighbors: int = 5
    _: dataclasses.KW_ONLY
    metric: Any = "euclidean"

    def fit(self, X: Any, y: Any = None) -> "NearestNeighbors":
        self._base = self._take(X)
        return self

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """Without X, each fitted row's neighbours among the others."""
        self._require_fit(X)
        count = self.n_neighbors if n_neighbors is None else n_neighbors
        found = knn(self._base, X, count, metric=self.metric, exclude_self=X is None, **self._resources())
        return found if return_distance else found.rows


@dataclass(eq=False)
class KNeighborsClassifier(NearestNeighbors):
    """A vote of the neighbours. A tie goes to the lower class."""

    __module__ = "headrace.mining"
    _estimator_type = "classifier"

    def fit(self, X: Any, y: Any = None) -> "KNeighborsClassifier":
        super().fit(X)
        labels = on_host(y)
        if labels.shape != (len(self._base),):
            raise InputError(f"y has shape {labels.shape}, and must have a class for each row of X")
        self.classes_, self._classes = np.unique(labels, return_inverse=True)
        return self

    def predict_proba(self, X: Any) -> NDArray[Any]:
        neighbours = on_host(self.kneighbors(X).rows)
        votes = np.zeros((len(neighbours), len(self.classes_)))
        for column in self._classes[neighbours].T:
            votes[np.arange(len(votes)), column] += 1
        return np.divide(votes, neighbours.shape[1], out=votes)

    def predict(self, X: Any) -> Any:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        return float(np.average(self.predict(X) == on_host(y).ravel(), weights=sample_weight))
