target_sources(headrace PRIVATE commands.cpp energy.cpp makers.cpp md.cpp nbody.cpp system_flags.cpp)
target_link_libraries(headrace PRIVATE headrace::particles)
