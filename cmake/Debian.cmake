# `cpack` in the build folder makes one .deb, with the program and the C++ package.

# Sets `result` to the Debian packages of the libraries that ours link, which a user of the static libraries needs.
function(headrace_development_packages result)
  set(linked "")
  foreach(name IN LISTS HEADRACE_LIBRARIES)
    get_target_property(packages headrace_${name} HEADRACE_PACKAGES)
    list(APPEND linked ${packages})
  endforeach()
  headrace_package_rows("build|build-extra" rows)
  set(names "")
  foreach(row IN LISTS rows)
    separate_arguments(row UNIX_COMMAND "${row}")
    list(POP_FRONT row debian_package probe library)
    if(library IN_LIST linked)
      list(APPEND names ${debian_package})
    endif()
  endforeach()
  list(JOIN names ", " names)
  set(${result} "${names}" PARENT_SCOPE)
endfunction()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_VENDOR headrace)
set(CPACK_PACKAGE_CONTACT "The headrace contributors" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION
    "The headrace command, and the headers, static libraries and CMake package of
its C++ library. Each job runs on NVIDIA GPUs, and is still fast without one.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, openmpi-bin")
headrace_development_packages(CPACK_DEBIAN_PACKAGE_DEPENDS)

set(CPACK_HEADRACE_PROGRAM ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/headrace)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/DebianDepends.cmake)

# The name under which Debian looks for it.
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

include(CPack)
