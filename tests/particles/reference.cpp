#include "particles/reference.hpp"

#include <cmath>
#include <numbers>
#include <random>
#include <sstream>

#include "headrace/io/line_reader.hpp"
#include "particles/system/cell.hpp"

namespace headrace::particles {
namespace {

struct Neighbour {
  Vector to;
  double distance;
  int type;
};

std::vector<Neighbour> neighbours_of(const System& system, std::int64_t atom, double cutoff) {
  const Basis duals = duals_of(system.cell);
  const auto most = [&](int axis) {
    return system.cell.periodic[axis] ? std::ceil(cutoff * length(duals[axis])) + 1 : 0;
  };
  const Vector reach{most(0), most(1), most(2)};
  std::vector<Neighbour> found;
  for (std::int64_t other = 0; other < system.size(); ++other) {
    const Vector apart = system.positions[other] - system.positions[atom];
    const Vector near = image_of(system.cell, duals, system.cell.origin + apart);
    for (Vector shift = -reach; shift.z <= reach.z; ++shift.z) {
      for (shift.y = -reach.y; shift.y <= reach.y; ++shift.y) {
        for (shift.x = -reach.x; shift.x <= reach.x; ++shift.x) {
          const Vector to = apart + combine(system.cell.edges, shift - near);
          if (square(to) > 0 && square(to) < cutoff * cutoff) {
            found.push_back({to, length(to), system.types[other]});
          }
        }
      }
    }
  }
  return found;
}

double cut(const Tersoff::Entry& entry, double distance) {
  return 0.5 - 0.5 * std::sin(std::numbers::pi / 2 *
                              std::clamp((distance - entry.radius) / entry.half_width, -1.0, 1.0));
}

double tersoff_energy_of(const System& system, std::int64_t atom) {
  const std::size_t types = system.type_names.size();
  const auto entry = [&](int bound, int third) {
    return system.tersoff->entries[(system.types[atom] * types + bound) * types + third];
  };
  const std::vector<Neighbour> neighbours = neighbours_of(system, atom, 3.5);
  double energy = 0;
  for (const Neighbour& bond : neighbours) {
    double zeta = 0;
    for (const Neighbour& other : neighbours) {
      const Tersoff::Entry of = entry(bond.type, other.type);
      const double cosine = dot(bond.to, other.to) / (bond.distance * other.distance);
      const long double c_squared = of.c * of.c;
      const auto angular = static_cast<double>(
          of.gamma * (1 + c_squared / (of.d * of.d) -
                      c_squared / (of.d * of.d + std::pow(cosine - 1.0L * of.cos_theta0, 2))));
      zeta += &other == &bond ? 0
                              : cut(of, other.distance) * angular *
                                    std::exp(std::pow(of.lambda3 * (bond.distance - other.distance), of.m));
    }
    const Tersoff::Entry of = entry(bond.type, bond.type);
    const double order = std::pow(1 + std::pow(of.beta * zeta, of.n), -0.5 / of.n);
    energy += cut(of, bond.distance) / 2 *
              (of.repulsion * std::exp(-of.lambda1 * bond.distance) -
               order * of.attraction * std::exp(-of.lambda2 * bond.distance));
  }
  return energy;
}

double lennard_jones_energy_of(const System& system, std::int64_t atom) {
  const LennardJones& field = *system.lennard_jones;
  double energy = 0;
  for (const Neighbour& other : neighbours_of(system, atom, field.cutoff)) {
    const std::size_t pair = system.types[atom] * system.type_names.size() + other.type;
    const auto at = [&](double distance) {
      return 4 * field.epsilon[pair] *
             (std::pow(field.sigma[pair] / distance, 12) - std::pow(field.sigma[pair] / distance, 6));
    };
    energy += (at(other.distance) - (field.shift ? at(field.cutoff) : 0)) / 2;
  }
  return energy;
}

}  // namespace

std::vector<double> reference_energies(const System& system) {
  std::vector<double> energies(system.size());
  for (std::int64_t atom = 0; atom < system.size(); ++atom) {
    energies[atom] = (system.tersoff ? tersoff_energy_of : lennard_jones_energy_of)(system, atom);
  }
  return energies;
}

Vector reference_heat_current(const System& system) {
  constexpr double time = 1e-6;
  Vector current;
  for (std::int64_t moved = 0; moved < system.size(); ++moved) {
    for (const double sign : {1, -1}) {
      System later = system;
      later.positions[moved] += sign * time * system.velocities[moved];
      const std::vector<double> energies = reference_energies(later);
      for (std::int64_t atom = 0; atom < system.size(); ++atom) {
        current += sign * energies[atom] / (2 * time) * (system.positions[atom] - system.positions[moved]);
      }
    }
  }
  return current;
}

System shaken_crystal(const std::array<int, 3>& cells, int elements, double shake) {
  System system = crystal({.cells = cells});
  set_force_field(system, {.potential = test::source_path("examples/particles/Si.tersoff")});
  std::mt19937_64 random(7);
  const auto draw = [&] { return std::ldexp(static_cast<double>(random()), -63) - 1; };
  for (std::int64_t atom = 0; atom < system.size(); ++atom) {
    system.positions[atom] += shake * Vector{draw(), draw(), draw()};
    system.velocities.push_back(5 * Vector{draw(), draw(), draw()});
    system.types[atom] = static_cast<int>(random() % elements);
  }
  system.type_names.resize(elements, "Ge");
  const Tersoff::Entry silicon = system.tersoff->entries[0];
  for (int triple = 1; triple < elements * elements * elements; ++triple) {
    Tersoff::Entry& entry = system.tersoff->entries.emplace_back(silicon);
    entry.m = triple % 2 == 0 ? 3 : 1;
    entry.lambda3 = draw();
    for (double* const value : {&entry.gamma, &entry.d, &entry.n, &entry.beta, &entry.attraction,
                                &entry.radius, &entry.half_width, &entry.lambda1}) {
      *value *= 1 + 0.05 * draw();
    }
  }
  return system;
}

System example_water(const SystemOptions& options) {
  SystemOptions own = options;
  own.coordinates = test::source_path("examples/particles/waters.rst7");
  return read_system(test::source_path("examples/particles/waters.prmtop"), own);
}

std::vector<Vector> read_vectors(const std::filesystem::path& path, int first_column) {
  io::LineReader lines{io::Input(path)};
  std::vector<Vector> vectors;
  while (const std::optional<std::string_view> line = lines.next()) {
    std::istringstream words{std::string(*line)};
    const std::vector<double> values{std::istream_iterator<double>(words), {}};
    if (std::ssize(values) >= first_column + 3) {
      vectors.push_back({values[first_column], values[first_column + 1], values[first_column + 2]});
    }
  }
  return vectors;
}

double relative_error(const std::vector<Vector>& found, const std::vector<Vector>& expected) {
  double errors = found.size() == expected.size() ? 0 : NAN;
  double sizes = 0;
  for (std::size_t place = 0; place < std::min(found.size(), expected.size()); ++place) {
    errors += square(found[place] - expected[place]);
    sizes += square(expected[place]);
  }
  return std::sqrt(errors / sizes);
}

void expect_slopes_of_energy(Context& context, const System& system, const std::vector<int>& atoms,
                             double tolerance) {
  const EnergyResult result = energy(context, system);
  const auto slope = [&](double step, const std::function<void(System&, double)>& change) {
    System before = system;
    System after = system;
    change(before, -step);
    change(after, step);
    return (energy(context, after).energy - energy(context, before).energy) / (2 * step);
  };
  const Vector direction{0.48, -0.6, 0.64};
  for (const int atom : atoms) {
    const double found =
        slope(1e-4, [&](System& moved, double step) { moved.positions[atom] += step * direction; });
    EXPECT_NEAR(dot(result.forces[atom], direction), -found, tolerance) << "atom " << atom;
  }
  const double by_strain = slope(2e-6, [&](System& strained, double step) {
    const Vector factors = Vector{1, 1, 1} + step * direction;
    strained.cell = stretched(strained.cell, factors);
    std::ranges::for_each(strained.positions, [&](Vector& position) { position = factors * position; });
  });
  EXPECT_NEAR(dot({result.virial[0], result.virial[1], result.virial[2]}, direction), -by_strain,
              100 * tolerance);
}

}  // namespace headrace::particles
