target_sources(headrace PRIVATE cases.cpp commands.cpp debris.cpp flood.cpp run_flags.cpp stencil.cpp terrain_flags.cpp)
target_link_libraries(headrace PRIVATE headrace::flow)
