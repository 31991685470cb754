# The target `headrace-bench`, which lands in bin/.
