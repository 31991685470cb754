target_sources(headrace PRIVATE chol.cpp commands.cpp eig.cpp info.cpp matrix_flags.cpp pagerank.cpp solve.cpp spmv.cpp)
target_link_libraries(headrace PRIVATE headrace::linalg)
