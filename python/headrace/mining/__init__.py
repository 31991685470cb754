"""Exact k-means, neighbours, top-k, correlations, canopies, itemsets and rules, as in `headrace mining`."""

from headrace.mining._baskets import Baskets, Rule, itemsets, rules
from headrace.mining._estimators import KMeans, KNeighborsClassifier, NearestNeighbors
from headrace.mining._genes import Canopy, Correlations, canopy, corr, corr_matrix
from headrace.mining._rows import Clusters, Ranking, Rows, kmeans, knn, topk

__all__ = [
    "Baskets",
    "Canopy",
    "Clusters",
    "Correlations",
    "KMeans",
    "KNeighborsClassifier",
    "NearestNeighbors",
    "Ranking",
    "Rows",
    "Rule",
    "canopy",
    "corr",
    "corr_matrix",
    "itemsets",
    "kmeans",
    "knn",
    "rules",
    "topk",
]
