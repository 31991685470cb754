#pragma once

#include <string_view>

#include "headrace/particles/system.hpp"

namespace headrace::particles {

struct Constants {
  double boltzmann;
  double inertia;   ///< The energy of a mass times a speed squared.
  double pressure;  ///< That of an energy in a volume.
  double density;
};

/// The metal ones are LAMMPS's, to its digits.
inline Constants constants_of(Units units) {
  constexpr double grams_per_cubic_centimetre = 1.66053907;
  switch (units) {
    case Units::metal:
      return {8.617343e-5, 1.0364269e-4, 1.6021765e6, grams_per_cubic_centimetre};
    case Units::real:
      return {8.31446261815324e-3 / 4.184, 1 / 418.4, 4184e25 / 6.02214076e23, grams_per_cubic_centimetre};
    default:
      return {1, 1, 1, 1};
  }
}

/// OpenMM's, in kcal A / mol.
inline constexpr double coulomb_constant = 1389.3545764438198 / 4.184;

}  // namespace headrace::particles
