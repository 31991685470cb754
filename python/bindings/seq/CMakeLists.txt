target_sources(headrace_python PRIVATE align.cpp find.cpp grep.cpp search.cpp seq.cpp sequences.cpp)
target_link_libraries(headrace_python PRIVATE headrace::seq)
