// Serial references that are simple enough to trust by reading, and what the tests of particles share.
#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "headrace/particles/files.hpp"
#include "headrace/particles/md.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace headrace::particles {

/// Each atom's, of Tersoff's potential or of Lennard-Jones's without its tail, over all images.
std::vector<double> reference_energies(const System& system);

/// sum_i sum_j (r_i - r_j) (dU_i / dr_j . v_j) by differences, for a system that is free along all axes.
Vector reference_heat_current(const System& system);

/// A diamond lattice with random displacements and velocities. The second element, if any, has made-up
/// parameters.
System shaken_crystal(const std::array<int, 3>& cells, int elements, double shake);
System example_water(const SystemOptions& options = {});

/// The three numbers from a column on, of each line that begins with a number and has them.
std::vector<Vector> read_vectors(const std::filesystem::path& path, int first_column);

/// The root mean square of the difference over that of the expected.
double relative_error(const std::vector<Vector>& found, const std::vector<Vector>& expected);

/// Compares some forces and the virial's diagonal with central differences of the energy.
void expect_slopes_of_energy(Context& context, const System& system, const std::vector<int>& atoms,
                             double tolerance);

}  // namespace headrace::particles
