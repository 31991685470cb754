# Makes Amd::Amd, for the minimum degree ordering of SuiteSparse.
find_library(HEADRACE_AMD amd)
find_path(HEADRACE_AMD_HEADERS amd.h PATH_SUFFIXES suitesparse)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Amd REQUIRED_VARS HEADRACE_AMD HEADRACE_AMD_HEADERS)
if(Amd_FOUND AND NOT TARGET Amd::Amd)
  add_library(Amd::Amd UNKNOWN IMPORTED)
  set_target_properties(Amd::Amd PROPERTIES IMPORTED_LOCATION ${HEADRACE_AMD}
                                              INTERFACE_INCLUDE_DIRECTORIES ${HEADRACE_AMD_HEADERS})
endif()
