# Makes Shapelib::Shapelib, which reads ESRI shapefiles.
find_library(HEADRACE_SHAPELIB shp)
find_path(HEADRACE_SHAPELIB_HEADERS shapefil.h)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Shapelib REQUIRED_VARS HEADRACE_SHAPELIB HEADRACE_SHAPELIB_HEADERS)
if(Shapelib_FOUND AND NOT TARGET Shapelib::Shapelib)
  add_library(Shapelib::Shapelib UNKNOWN IMPORTED)
  set_target_properties(Shapelib::Shapelib PROPERTIES IMPORTED_LOCATION ${HEADRACE_SHAPELIB}
                                              INTERFACE_INCLUDE_DIRECTORIES ${HEADRACE_SHAPELIB_HEADERS})
endif()
