# The target `headrace`, which lands in bin/.
