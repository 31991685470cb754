# The licences of others' code that is compiled into ours. tools/repair_wheel.py adds those of shared libraries.

# Installs the first file that matches one of the patterns.
function(headrace_install_license folder name)
  foreach(pattern IN LISTS ARGN)
    file(GLOB files ${pattern})
    if(files)
      list(GET files 0 file)
      file(REAL_PATH ${file} file)
      install(FILES ${file} DESTINATION ${folder} RENAME ${name}.txt)
      return()
    endif()
  endforeach()
  if(HEADRACE_ALL_ARCHITECTURES)
    message(WARNING "A release should carry the licence of ${name}, which is not at any of: ${ARGN}")
  endif()
endfunction()

function(headrace_install_licenses folder)
  set(documents /usr/share/doc)
  headrace_install_license(${folder} fmt ${documents}/libfmt-dev/copyright)
  headrace_install_license(${folder} highway ${documents}/libhwy-dev/copyright)
  headrace_install_license(${folder} nlohmann-json ${documents}/nlohmann-json3-dev/copyright)
  if(HEADRACE_WITH_CUDA)
    # As NVIDIA's installer, its packages for Debian, its wheels and Debian's own packages keep them.
    set(toolkit ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT})
    string(REPLACE . - release ${HEADRACE_NVCC_VERSION})
    headrace_install_license(${folder} cuda-runtime ${toolkit}/EULA.txt ${documents}/cuda-cudart-${release}/copyright
                             ${toolkit}/*/nvidia_cuda_runtime*/licenses/* ${documents}/nvidia-cuda-dev/copyright)
    headrace_install_license(${folder} cub ${toolkit}/EULA.txt ${documents}/cuda-cccl-${release}/copyright
                             ${toolkit}/*/nvidia_cuda_cccl*/licenses/* ${documents}/libcub-dev/copyright)
  endif()
  if(SKBUILD)
    execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    headrace_install_license(${folder} nanobind ${nanobind}/../../nanobind-*/licenses/LICENSE)
    # Its licence is the head of each of its files.
    headrace_install_license(${folder} robin-map ${nanobind}/../ext/robin_map/LICENSE
                             ${nanobind}/../ext/robin_map/include/tsl/robin_growth_policy.h)
  endif()
endfunction()
