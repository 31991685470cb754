target_sources(headrace PRIVATE
  align.cpp
  align_figures.cpp
  align_flags.cpp
  align_outputs.cpp
  commands.cpp
  grep.cpp
  grep_flags.cpp
  find.cpp
  find_flags.cpp
  scoring_flags.cpp
  search.cpp
  search_flags.cpp)
target_link_libraries(headrace PRIVATE headrace::seq)
