"""The stream primitives, on arrays of NumPy, PyTorch, CuPy, and any other library that speaks DLPack.

- An array is used where it lies, without a copy, and a result is of the same library and device. Anything
  else that `numpy.asarray` takes, such as a list, gives NumPy's arrays. With `device="gpu"`, arrays on the
  host are copied there and back.
- A call waits for the work on the library's current stream, and is finished when it returns.
- The numbers are int32, uint32, int64, uint64, float32 and float64. Narrower ones, and arrays that are
  strided or in another byte order, are converted on the way in and out. Other dtypes are refused.
- As in NumPy's sort, NaN is greater than every number, and -0 equals +0.
- Every device and number of threads gives the same bytes.

`help(headrace)` tells of `device`, `threads` and `max_memory`.
"""

from headrace.core._sorts import TopK, argsort, sort, sort_pairs, top_k
from headrace.core._streams import compact, compact_indices, reduce, scan

__all__ = ["TopK", "argsort", "compact", "compact_indices", "reduce", "scan", "sort", "sort_pairs", "top_k"]
