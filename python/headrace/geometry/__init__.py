"""Exact convex hulls, as `headrace geometry hull` finds them, with the fields of SciPy's `ConvexHull`."""

from headrace.geometry._hull import hull, hulls
from headrace.geometry._results import Hull, Hulls

__all__ = ["Hull", "Hulls", "hull", "hulls"]
