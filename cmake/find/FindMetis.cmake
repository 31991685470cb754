# Makes Metis::Metis, for the nested dissection of METIS.
find_library(HEADRACE_METIS metis)
find_path(HEADRACE_METIS_HEADERS metis.h)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Metis REQUIRED_VARS HEADRACE_METIS HEADRACE_METIS_HEADERS)
if(Metis_FOUND AND NOT TARGET Metis::Metis)
  add_library(Metis::Metis UNKNOWN IMPORTED)
  set_target_properties(Metis::Metis PROPERTIES IMPORTED_LOCATION ${HEADRACE_METIS}
                                              INTERFACE_INCLUDE_DIRECTORIES ${HEADRACE_METIS_HEADERS})
endif()
