set(format_sources sparse/triplets.cpp)
