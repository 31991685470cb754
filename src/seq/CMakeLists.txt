headrace_add_library(seq
  SOURCES
    alphabet.cpp
    cigar.cpp
    formats/foreign.cpp
    formats/gapped_fasta.cpp
    formats/legal_names.cpp
    formats/paf.cpp
    formats/pair.cpp
    formats/plot.cpp
    formats/reader.cpp
    formats/region.cpp
    formats/sam.cpp
    formats/variants.cpp
    formats/vcf.cpp
    formats/writer.cpp
    scoring/built_in_matrices.cpp
    scoring/matrix.cpp
    scoring/matrix_file.cpp
    scoring/scoring.cpp
    strand.cpp
  DISPATCH_SOURCES
  PORTABLE_SOURCES
  CUDA_SOURCES
  PUBLIC headrace::core headrace::io
  PRIVATE fmt::fmt hwy::hwy)
