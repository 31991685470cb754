# Makes Zstd::Zstd. Not every distribution ships zstd's own CMake package.
find_library(HEADRACE_ZSTD zstd)
find_path(HEADRACE_ZSTD_HEADERS zstd.h)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Zstd REQUIRED_VARS HEADRACE_ZSTD HEADRACE_ZSTD_HEADERS)
if(Zstd_FOUND AND NOT TARGET Zstd::Zstd)
  add_library(Zstd::Zstd UNKNOWN IMPORTED)
  set_target_properties(Zstd::Zstd PROPERTIES IMPORTED_LOCATION ${HEADRACE_ZSTD}
                                              INTERFACE_INCLUDE_DIRECTORIES ${HEADRACE_ZSTD_HEADERS})
endif()
