target_sources(headrace PRIVATE baskets.cpp canopy.cpp commands.cpp corr.cpp kmeans.cpp knn.cpp rankings.cpp table_flags.cpp topk.cpp)
target_link_libraries(headrace PRIVATE headrace::mining)
