# shellcheck shell=bash
# The files of a release, which land in dist/. Both functions run in the checkout's root.
#
# Each starts from an empty CMake cache, so that no earlier choice reaches a release. Their build folders are side by
# side, so ccache gives the second what the first has compiled.

# Prints the setting that chooses the GPUs.
release_architectures() {
  if [[ -n ${CUDAARCHS:-} ]]; then
    echo "run: CUDAARCHS is set, so there will be code for these GPUs only: $CUDAARCHS" >&2
    echo HEADRACE_ALL_ARCHITECTURES=OFF
  else
    echo HEADRACE_ALL_ARCHITECTURES=ON
  fi
}

release_wheel() {
  local python
  require_packages build release
  python=$(python_with release)
  rm -rf build-wheel/{CMakeCache.txt,unrepaired}
  PATH=$(dirname "$python"):$PATH
  "$python" -m build --no-isolation --sdist --outdir dist .
  # Otherwise the compiler would be Python's choice, and ccache would take it for another.
  CXX=${CXX:-c++} "$python" -m build --no-isolation --wheel --outdir build-wheel/unrepaired -Cbuild-dir=build-wheel \
    "-Ccmake.define.$(release_architectures)" .
  "$python" tools/repair_wheel.py build-wheel/unrepaired/*.whl dist
}

release_deb() {
  require_packages build release
  rm -f build-release/CMakeCache.txt
  cmake --preset release "-D$(release_architectures)"
  cmake --build --preset release
  cpack --config build-release/CPackConfig.cmake -B dist
  rm -r dist/_CPack_Packages
}
