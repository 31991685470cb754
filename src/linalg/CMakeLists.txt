find_package(Amd REQUIRED)
find_package(Metis REQUIRED)

headrace_add_library(linalg
  SOURCES
    dense/cpu.cpp
    dense/cpu_batches.cpp
    dense/cpu_kernels.cpp
    dense/staging.cpp
    eig/pencil.cpp
    formats/contents.cpp
    formats/edge_layout.cpp
    formats/edge_list.cpp
    formats/entries.cpp
    formats/fields.cpp
    formats/files.cpp
    formats/fortran.cpp
    formats/harwell_boeing.cpp
    formats/matrix_market.cpp
    formats/metis.cpp
    formats/npy.cpp
    formats/npz.cpp
    formats/numbers.cpp
    formats/octave.cpp
    formats/scan.cpp
    formats/table.cpp
    formats/vertex_weights.cpp
    formats/vertices.cpp
    formats/write_dense.cpp
    info/info.cpp
    info/plots.cpp
    ldlt/assembly_tree.cpp
    ldlt/cpu_fronts.cpp
    ldlt/elimination_tree.cpp
    ldlt/tree_walk.cpp
    order/fill_reducing.cpp
    order/matching.cpp
    product/cpu.cpp
    product/cpu_kernels.cpp
    solve/choices.cpp
    solve/solve.cpp
    sparse/room.cpp
    sparse/triplets.cpp
    vendor/cpu_blas.cpp
  DISPATCH_SOURCES
    dense/checks.cpp
    dense/chol.cpp
    eig/dense.cpp
    eig/eig.cpp
    eig/lanczos.cpp
    eig/shift_invert.cpp
    incomplete/incomplete.cpp
    ldlt/ldlt.cpp
    pagerank/pagerank.cpp
    product/multiplier.cpp
    product/spmv.cpp
    solve/direct.cpp
    solve/factorization.cpp
    solve/iterative.cpp
    solve/refinement.cpp
    sparse/resident.cpp
  PORTABLE_SOURCES
    dense/passes.cpp
    incomplete/eliminate.cpp
    incomplete/schedule.cpp
    krylov/basis.cpp
    krylov/bicgstab.cpp
    krylov/cg.cpp
    krylov/gmres.cpp
    ldlt/scaling.cpp
    order/levels.cpp
    pagerank/power.cpp
    product/layout.cpp
    product/slices.cpp
    solve/vectors.cpp
    sparse/pattern.cpp
    sparse/survey.cpp
  CUDA_SOURCES
    dense/gpu_batches.cu
    dense/gpu_cholesky.cu
    dense/gpu_triangular.cu
    dense/gpu_update.cu
    dense/hybrid.cu
    incomplete/gpu_substitute.cu
    ldlt/gpu_fronts.cu
    product/gpu_balanced.cu
    product/gpu_panels.cu
    product/gpu_sliced.cu
    product/panels.cu
    vendor/gpu_blas.cu
  PUBLIC headrace::core headrace::io
  PRIVATE fmt::fmt hwy::hwy Amd::Amd Metis::Metis)

# OpenBLAS is loaded on first use, so nothing links it. For a wheel this empty library does, so that the wheel carries it.
find_library(HEADRACE_OPENBLAS libopenblas.so.0)
if(SKBUILD AND HEADRACE_OPENBLAS)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(headrace-lapack MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  target_link_options(headrace-lapack PRIVATE LINKER:--no-as-needed)
  target_link_libraries(headrace-lapack PRIVATE ${HEADRACE_OPENBLAS})
  install(TARGETS headrace-lapack LIBRARY DESTINATION headrace/_program/lib)
endif()
