# Tells features.cpp what only the build knows. Each macro is what goes between the braces of an initialiser.

# Sets `result` to the numbers, in order, of the architectures that match a regular expression.
function(headrace_architectures_matching result pattern)
  set(numbers "")
  if(HEADRACE_WITH_CUDA)
    set(numbers ${CMAKE_CUDA_ARCHITECTURES})
  endif()
  list(FILTER numbers INCLUDE REGEX "${pattern}")
  list(TRANSFORM numbers REPLACE "[^0-9]" "")
  list(REMOVE_DUPLICATES numbers)
  list(SORT numbers COMPARE NATURAL)
  list(JOIN numbers "," numbers)
  set(${result} "${numbers}" PARENT_SCOPE)
endfunction()

headrace_architectures_matching(code "^[0-9]+[a-z]?(-real)?$")
headrace_architectures_matching(ptx "^[0-9]+[a-z]?(-virtual)?$")

set(cuda_version "")
if(HEADRACE_WITH_CUDA AND CMAKE_CUDA_COMPILER_VERSION MATCHES "^[0-9]+\\.[0-9]+")
  set(cuda_version "\"${CMAKE_MATCH_0}\"")
endif()
set(ptx_of_newest_major false)
if(CMAKE_CUDA_ARCHITECTURES MATCHES "^all")
  set(ptx_of_newest_major true)
endif()

list(TRANSFORM HEADRACE_ENABLED_MODULES REPLACE ".+" "\"\\0\"" OUTPUT_VARIABLE module_names)
list(JOIN module_names "," module_names)

set_property(SOURCE features.cpp PROPERTY COMPILE_DEFINITIONS
  HEADRACE_MODULE_NAMES=${module_names}
  HEADRACE_CUDA_VERSION=${cuda_version}
  HEADRACE_CODE=${code}
  HEADRACE_PTX=${ptx}
  HEADRACE_PTX_OF_NEWEST_MAJOR=${ptx_of_newest_major})
