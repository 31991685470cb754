target_sources(headrace_python PRIVATE phylo.cpp summaries.cpp)
target_link_libraries(headrace_python PRIVATE headrace::phylo)
