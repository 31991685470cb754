# Run by cpack: adds the program's shared libraries to the dependencies of the .deb.
# CPack's own search would take in the MPI plug-in too, and make every user install MPI.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

# dpkg-shlibdeps runs only in a folder that looks like a source package.
get_filename_component(folder ${CPACK_OUTPUT_CONFIG_FILE} DIRECTORY)
set(folder ${folder}/package/shlibdeps)
file(WRITE ${folder}/debian/control "")
execute_process(COMMAND dpkg-shlibdeps -O ${CPACK_HEADRACE_PROGRAM} WORKING_DIRECTORY ${folder}
                RESULT_VARIABLE status OUTPUT_VARIABLE answer ERROR_VARIABLE complaint)
if(NOT answer MATCHES "shlibs:Depends=([^\n]+)")
  message(FATAL_ERROR "dpkg-shlibdeps, of the package dpkg-dev, failed (${status}): ${complaint}")
endif()
string(PREPEND CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}, ")
