headrace_add_library(seq
  SOURCES
    align/border.cpp
    align/chain.cpp
    align/cpu_strip.cpp
    align/cpu_sweep.cpp
    align/leaf.cpp
    align/lower_bound.cpp
    align/problem.cpp
    align/sweep.cpp
    align/traceback.cpp
    align/walk.cpp
    align_records.cpp
    alphabet.cpp
    batch.cpp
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
    match/exact/anchors.cpp
    match/exact/cpu_filters.cpp
    match/exact/cpu_scanner.cpp
    match/exact/cpu_wu_manber.cpp
    match/exact/plan.cpp
    match/exact/tables.cpp
    match/gpu_occurrences.cpp
    match/gpu_text.cpp
    match/sort_occurrences.cpp
    scoring/built_in_matrices.cpp
    scoring/matrix.cpp
    scoring/matrix_file.cpp
    scoring/scoring.cpp
    search/scan/cpu_kernel.cpp
    search/scan/cpu_lanes.cpp
    search/scan/gpu_layout.cpp
    search/scan/tables.cpp
    selection.cpp
    strand.cpp
  DISPATCH_SOURCES
    align/align.cpp
    match/exact/engine.cpp
    search/scorer.cpp
  CUDA_SOURCES
    align/gpu_sweep.cu
    match/exact/gpu_scanner.cu
    search/scan/gpu_kernel.cu
  PUBLIC headrace::core headrace::io
  PRIVATE fmt::fmt hwy::hwy)

# A strip's state must stay in registers: in local memory the sweep is still right, and five times slower.
set_source_files_properties(align/gpu_sweep.cu search/scan/gpu_kernel.cu
  PROPERTIES COMPILE_OPTIONS -Xptxas=--warn-on-local-memory-usage)
