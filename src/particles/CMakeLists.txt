headrace_add_library(particles
  SOURCES
    dynamics/bath.cpp
    dynamics/conductivity.cpp
    dynamics/jobs.cpp
    dynamics/plan.cpp
    dynamics/records.cpp
    dynamics/runner.cpp
    dynamics/stage_keys.cpp
    engine/rigging.cpp
    formats/files.cpp
    formats/lammps_data.cpp
    formats/netcdf.cpp
    formats/potentials.cpp
    formats/prmtop.cpp
    formats/restart.cpp
    formats/sections.cpp
    formats/tersoff_file.cpp
    formats/trajectory.cpp
    formats/xyz.cpp
    nbody/bodies.cpp
    nbody/nbody.cpp
    plots.cpp
    system/build.cpp
    system/cell.cpp
    system/checks.cpp
    system/elements.cpp
    system/molecules.cpp
  PORTABLE_SOURCES
    engine/images.cpp
    engine/motion.cpp
    engine/parcels.cpp
    engine/search.cpp
    fields/all_pairs.cpp
    fields/bonded.cpp
    fields/mesh_kernels.cpp
    fields/pair_kernel.cpp
    fields/tersoff_kernel.cpp
    nbody/gravity.cpp
    nbody/steps.cpp
  DISPATCH_SOURCES
    engine/engine.cpp
    engine/lists.cpp
    engine/territory.cpp
    fields/amber.cpp
    fields/bonded_terms.cpp
    fields/mesh.cpp
    fields/pairs.cpp
    fields/tersoff.cpp
    nbody/swarm.cpp
  CUDA_SOURCES
    engine/streams.cu
    nbody/mutual.cu
  PUBLIC headrace::core headrace::io
  PRIVATE fmt::fmt hwy::hwy)

# Otherwise each square root has a branch for a negative number.
target_compile_options(headrace_particles_host PRIVATE -fno-math-errno)
