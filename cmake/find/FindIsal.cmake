# Makes Isal::Isal, for Intel's ISA-L.
find_library(HEADRACE_ISAL isal)
find_path(HEADRACE_ISAL_HEADERS isa-l/igzip_lib.h)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Isal REQUIRED_VARS HEADRACE_ISAL HEADRACE_ISAL_HEADERS)
if(Isal_FOUND AND NOT TARGET Isal::Isal)
  add_library(Isal::Isal UNKNOWN IMPORTED)
  set_target_properties(Isal::Isal PROPERTIES IMPORTED_LOCATION ${HEADRACE_ISAL}
                                              INTERFACE_INCLUDE_DIRECTORIES ${HEADRACE_ISAL_HEADERS})
endif()
