// The parameters of the force fields, in the units of their system. Atoms and types count from 0.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "headrace/core/fields.hpp"

namespace headrace::particles {

struct Tersoff {
  /// A line of LAMMPS's file, in its order.
  struct Entry {
    double m, gamma, lambda3, c, d, cos_theta0, n, beta, lambda2, attraction, radius, half_width, lambda1,
        repulsion;

    HEADRACE_FIELDS(m, gamma, lambda3, c, d, cos_theta0, n, beta, lambda2, attraction, radius, half_width,
                    lambda1, repulsion)
  };

  /// At `(i * types + j) * types + k`, for the bond from i to j as k bends it.
  std::vector<Entry> entries{};

  HEADRACE_FIELDS(entries)
};

struct LennardJones {
  /// At `i * types + j`, and symmetric.
  std::vector<double> epsilon{};
  std::vector<double> sigma{};
  double cutoff = 2.5;
  bool shift = false;  ///< Makes the energy 0 at the cutoff.
  bool tail = false;   ///< Adds the energy and the virial of a uniform fluid beyond it.

  HEADRACE_FIELDS(epsilon, sigma, cutoff, shift, tail)
};

/// How the charges act: over all pairs, by particle-mesh Ewald, or screened by generalised Born (igb 1 and
/// 5).
enum class Electrostatics : std::uint8_t { vacuum, pme, hct, obc2 };

struct Amber {
  struct Atom {
    std::string name{};
    int element = 0;  ///< The atomic number, or 0 for a site without mass.
    int residue = 0;
    double charge = 0;  ///< In those of a proton.
    double born_radius = 0;
    double born_screen = 0;

    HEADRACE_FIELDS(name, element, residue, charge, born_radius, born_screen)
  };

  /// `stiffness * (value - rest)^2`, of a distance or an angle.
  template <int Count>
  struct Spring {
    std::array<int, Count> atoms;
    double stiffness;
    double rest;

    HEADRACE_FIELDS(atoms, stiffness, rest)
  };

  /// `height * (1 + cos(periods * angle - phase))`.
  struct Torsion {
    std::array<int, 4> atoms;
    double height;
    double periods;
    double phase;

    HEADRACE_FIELDS(atoms, height, periods, phase)
  };

  /// The ends of a torsion, which are among the exclusions, and what is left of their interaction.
  struct ScaledPair {
    std::array<int, 2> atoms;
    double charge_factor;
    double lennard_jones_factor;

    HEADRACE_FIELDS(atoms, charge_factor, lennard_jones_factor)
  };

  /// CMAP: an energy of the two torsions along five atoms.
  struct TorsionPair {
    std::array<int, 5> atoms;
    int map;

    HEADRACE_FIELDS(atoms, map)
  };

  std::vector<Atom> atoms{};
  std::vector<std::string> residues{};
  std::vector<Spring<2>> bonds{};
  std::vector<Spring<3>> angles{};
  std::vector<Torsion> torsions{};
  std::vector<ScaledPair> scaled_pairs{};
  std::vector<TorsionPair> torsion_pairs{};
  /// Each is square and begins at -180 degrees. The second torsion runs fastest.
  std::vector<std::vector<double>> maps{};
  std::vector<std::array<int, 2>> exclusions{};
  /// A and B of `A / r^12 - B / r^6`, at `i * types + j`.
  std::vector<double> repulsion{};
  std::vector<double> dispersion{};

  Electrostatics electrostatics = Electrostatics::vacuum;
  /// These three are for PME alone. The tolerance is OpenMM's, and roughly the forces' relative error. At 0
  /// it is 1e-6 for `energy` and 5e-4 for `md`.
  double cutoff = 9;
  double tolerance = 0;
  bool tail = true;

  HEADRACE_FIELDS(atoms, residues, bonds, angles, torsions, scaled_pairs, torsion_pairs, maps, exclusions,
                  repulsion, dispersion, electrostatics, cutoff, tolerance, tail)
};

}  // namespace headrace::particles
