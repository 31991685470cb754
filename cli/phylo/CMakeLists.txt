target_sources(headrace PRIVATE check.cpp commands.cpp figures.cpp lnl.cpp run.cpp script_flags.cpp summaries.cpp)
target_link_libraries(headrace PRIVATE headrace::phylo)
