# A test for each module, and one for what all jobs share. The last uses seq's jobs too.
if(HEADRACE_SANITIZERS)
  return()  # The interpreter is not built with them.
endif()
foreach(library IN LISTS HEADRACE_LIBRARIES)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${library})
    headrace_add_pytest(python ${library} ${library})
  endif()
endforeach()
if(HEADRACE_ENABLED_MODULES STREQUAL HEADRACE_ALL_MODULES)
  headrace_add_pytest(python package package)
endif()
