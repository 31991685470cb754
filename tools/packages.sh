# shellcheck shell=bash
# The system packages that headrace needs, and `require_packages NEED...`, which sees to it that they are there.

# Each row has a need, a Debian package and a probe.
# A probe tells on any distribution whether a package is installed: it names a program, a header, a library, a path,
# or a module or header of Python. A library's row ends with the arguments of CMake's find_package, for cmake/Packages.cmake.
# The needs that end in -extra are optional. Without them tests skip, MPI is left out, gzip is read more slowly,
# and eigenproblems need another LAPACK.
readonly packages='
build        g++                   program:c++
build        cmake                 program:cmake
build        ninja-build           program:ninja
build        libbz2-dev            header:bzlib.h               BZip2
build        libfmt-dev            header:fmt/core.h            fmt
build        libhwy-dev            header:hwy/highway.h         hwy
build        liblzma-dev           header:lzma.h                LibLZMA
build        libmetis-dev          header:metis.h               Metis
build        libpng-dev            header:png.h                 PNG
build        libshp-dev            header:shapefil.h            Shapelib
build        libsuitesparse-dev    header:suitesparse/amd.h     Amd
build        libtbb-dev            header:oneapi/tbb.h          TBB
build        libtiff-dev           header:tiffio.h              TIFF 4.5
build        libtomlplusplus-dev   header:toml++/toml.h         tomlplusplus
build        libzstd-dev           header:zstd.h                Zstd
build        nlohmann-json3-dev    header:nlohmann/json.hpp     nlohmann_json
build        zlib1g-dev            header:zlib.h                ZLIB
build-extra  libopenmpi-dev        header:mpi/mpi.h
build-extra  libopenblas0          library:libopenblas.so.0
build-extra  libisal-dev           header:isa-l/igzip_lib.h     Isal
python       python3               program:python3
python       python3-dev           python-header:Python.h       Python COMPONENTS Interpreter Development.Module
python       python3-venv          python-module:ensurepip
test         libboost-context-dev  library:libboost_context.so  Boost CONFIG COMPONENTS context
test         libboost-dev          header:boost/multiprecision
test         libgmock-dev          header:gmock/gmock.h
test         libgtest-dev          header:gtest/gtest.h         GTest
test-extra   bcftools              program:bcftools
test-extra   openmpi-bin           program:mpirun
test-extra   fasta3                program:ssearch36
test-extra   gdal-bin              program:gdal_translate
test-extra   iqtree                program:iqtree2
test-extra   mmseqs2-examples      path:/usr/share/doc/mmseqs2/example-data
test-extra   mrbayes               program:mb
test-extra   ncbi-blast+           program:blastp
test-extra   ragout-examples       path:/usr/share/doc/ragout/examples
test-extra   samtools              program:samtools
test-extra   tre-agrep             program:tre-agrep
test-extra   seqkit                program:seqkit
test-extra   zsh                   program:zsh
bench        libedlib-dev          header:edlib.h
bench        libeigen3-dev         header:eigen3/Eigen
bench        libparasail-dev       header:parasail.h
bench        libqhull-dev          header:libqhull_r
bench        libwfa2-dev           header:wfa2lib
bench-extra  fasta3                program:ssearch36
bench-extra  gdal-bin              program:gdal_grid
bench-extra  lammps                program:lmp
bench-extra  libhyperscan-dev      header:hs/hs.h
bench-extra  libmetis-doc          path:/usr/share/doc/libmetis-dev/examples/graphs
bench-extra  mmseqs2-examples      path:/usr/share/doc/mmseqs2/example-data/DB.fasta.gz
bench-extra  mrbayes               program:mb
bench-extra  openmpi-bin           program:mpirun
bench-extra  ragout-examples       path:/usr/share/doc/ragout/examples
bench-extra  ripgrep               program:rg
bench-extra  seqkit                program:seqkit
ci           ccache                program:ccache
ci           git                   program:git
release      ccache                program:ccache
release      dpkg-dev              program:dpkg-shlibdeps
fuzz         clang-22              program:clang++-22
fuzz         libclang-rt-22-dev    path:/usr/lib/llvm-22/lib/clang/22/lib
lint         clang-format-22       program:clang-format-22
lint         clang-tidy-22         program:clang-tidy-22
lint         shellcheck            program:shellcheck
'

# Whether a file is in a folder such as `include` under any prefix that CMake searches.
under_a_prefix() {
  local folder=$1 file=$2 prefix prefixes candidate
  IFS=: read -ra prefixes <<<"/usr:/usr/local:${CONDA_PREFIX:-}:${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    for candidate in "$prefix/$folder"{,64,/*-linux-gnu}/"$file"; do
      if [[ -n $prefix && -e $candidate ]]; then
        return 0
      fi
    done
  done
  return 1
}

is_installed() {
  local kind=${1%%:*} name=${1#*:}
  case $kind in
    program) command -v "$name" >/dev/null ;;
    header) under_a_prefix include "$name" ;;
    library) under_a_prefix lib "$name" ;;
    path) [[ -e $name ]] ;;
    python-module) "${PYTHON:-python3}" -c "import $name" 2>/dev/null ;;
    python-header)
      [[ -e $("${PYTHON:-python3}" -c 'import sysconfig; print(sysconfig.get_path("include"))' 2>/dev/null)/$name ]]
      ;;
  esac
}

# Prints "package probe" for each package of the given needs that is not installed.
missing_packages() {
  local need package probe
  while read -r need package probe _; do
    if [[ " $* " == *" $need "* ]] && ! is_installed "$probe"; then
      echo "$package $probe"
    fi
  done <<<"$packages"
}

install_with_apt() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive) how=apt
  if ((EUID != 0)); then
    command -v sudo >/dev/null || return 1
    as_root=(sudo "${as_root[@]}")
    how="sudo apt"
  fi
  echo "run: installing with $how: $*"
  # Slim images drop /usr/share/doc, which is where the example genomes, proteins and meshes are kept.
  local options=(-qq -o DPkg::Lock::Timeout=300 -o 'DPkg::Options::=--path-include=/usr/share/doc/ragout*'
    -o 'DPkg::Options::=--path-include=/usr/share/doc/mmseqs2*'
    -o 'DPkg::Options::=--path-include=/usr/share/doc/libmetis*')
  # One broken source among several need not stop us: the install says whether it matters.
  "${as_root[@]}" apt-get "${options[@]}" update || true
  "${as_root[@]}" apt-get "${options[@]}" install --yes --reinstall --no-install-recommends "$@" >/dev/null
}

require_packages() {
  local needs=("$@" "${@/%/-extra}") names
  mapfile -t names < <(missing_packages "${needs[@]}" | cut -d' ' -f1)
  if ((${#names[@]} == 0)); then
    return 0
  fi
  if command -v apt-get >/dev/null && install_with_apt "${names[@]}"; then
    return 0
  fi
  # An extra may have no package for this system, as Hyperscan has none for Arm.
  mapfile -t names < <(missing_packages "$@" | cut -d' ' -f1)
  if ((${#names[@]} > 0)) && command -v apt-get >/dev/null; then
    install_with_apt "${names[@]}" || true
  fi
  echo "run: these are missing. Your system's names for the packages may differ from Debian's:"
  missing_packages "${needs[@]}" | sed -E 's/^([^ ]+) ([a-z-]+):(.*)/  \1 (the \2 \3)/'
  [[ -z $(missing_packages "$@") ]]
} >&2 </dev/null
