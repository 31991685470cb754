headrace_add_library(mining
  SOURCES
    corr/canopy.cpp
    corr/corr.cpp
    corr/significance.cpp
    formats/basket_layout.cpp
    formats/basket_lists.cpp
    formats/baskets.cpp
    formats/table_builder.cpp
    formats/tables.cpp
    formats/text_table.cpp
    itemsets/apriori.cpp
    itemsets/eclat.cpp
    itemsets/eclat_search.cpp
    itemsets/itemsets.cpp
    itemsets/rules.cpp
    kmeans/kmeans.cpp
    plots.cpp
    screen/cpu_screen.cpp
  PORTABLE_SOURCES
    itemsets/counting.cpp
    kmeans/steps.cpp
    screen/exact.cpp
    screen/heaps.cpp
    screen/moves.cpp
    screen/pack.cpp
    topk/kernels.cpp
  DISPATCH_SOURCES
    corr/correlator.cpp
    itemsets/counter.cpp
    kmeans/lloyd.cpp
    kmeans/seeds.cpp
    knn/knn.cpp
    screen/finds.cpp
    screen/sheet.cpp
    screen/shortlists.cpp
    topk/topk.cpp
  CUDA_SOURCES
    screen/gpu_screen.cu
  PUBLIC headrace::core headrace::io
  PRIVATE fmt::fmt hwy::hwy)

# Every device must round alike, so nothing is fused unless the code says so.
foreach(target headrace_mining_host headrace_mining headrace_mining_emulated)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE "$<IF:$<COMPILE_LANGUAGE:CUDA>,-fmad=false,-ffp-contract=off;-fno-math-errno>")
  endif()
endforeach()
