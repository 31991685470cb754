#include "particles/fields/pairs.hpp"

#include <numbers>

#include "headrace/kernel/dispatch.hpp"

namespace headrace::particles {
namespace {

using std::numbers::pi;

/// The powers' factors of the polynomial that meets a function at Chebyshev's points between -1 and 1.
template <class T, std::size_t Terms, class Function>
std::array<T, Terms> fit(const Function& function) {
  using Wide = long double;
  std::array<Wide, Terms> sum{};
  std::array<Wide, Terms> before{0, 1};
  std::array<Wide, Terms> chebyshev{1};
  for (std::size_t degree = 0; degree < Terms; ++degree) {
    Wide amount = 0;
    for (std::size_t point = 0; point < Terms; ++point) {
      const Wide angle = std::numbers::pi_v<Wide> * (point + 0.5L) / Terms;
      amount += function(std::cos(angle)) * std::cos(degree * angle) * (degree == 0 ? 1 : 2) / Terms;
    }
    for (std::size_t power = 0; power < Terms; ++power) {
      sum[power] += amount * chebyshev[power];
      before[power] = (power > 0 ? 2 * chebyshev[power - 1] : 0) - before[power];
    }
    std::swap(before, chebyshev);
  }
  std::array<T, Terms> rounded{};
  std::ranges::transform(sum, rounded.begin(), [](Wide factor) { return static_cast<T>(factor); });
  return rounded;
}

template <class T>
Screening<T> screening_of(double alpha, double cutoff) {
  const auto distance = [&](long double place) { return cutoff * std::sqrt((place + 1) / 2); };
  const auto potential = [&](long double place) {
    return std::erf(alpha * distance(place)) / distance(place);
  };
  const auto force = [&](long double place) {
    const long double squared = distance(place) * distance(place);
    return (potential(place) -
            2 * alpha * std::numbers::inv_sqrtpi_v<long double> * std::exp(-squared * alpha * alpha)) /
           squared;
  };
  return {fit<T, Screening<T>::terms>(potential), fit<T, Screening<T>::terms>(force),
          static_cast<T>(2 / (cutoff * cutoff))};
}

PairTable table_of(const LennardJones& field) {
  PairTable table;
  for (std::size_t pair = 0; pair < field.sigma.size(); ++pair) {
    table.dispersion.push_back(4 * field.epsilon[pair] * std::pow(field.sigma[pair], 6));
    table.repulsion.push_back(4 * field.epsilon[pair] * std::pow(field.sigma[pair], 12));
  }
  return table;
}

template <class T>
class LennardJonesField final : public Field {
 public:
  LennardJonesField(Executor& executor, const System& system)
      : field_(*system.lennard_jones),
        pairs_(executor, table_of(field_), static_cast<int>(system.type_names.size()), field_.cutoff,
               field_.shift, 0),
        tail_(field_.tail ? Tail(system, table_of(field_), field_.cutoff, false) : Tail()) {}

  Needs needs() const override {
    const double sigma = std::ranges::max(field_.sigma);
    return {
        .cutoff = field_.cutoff, .skin = 0.4 * sigma, .overlap = 0.02 * sigma, .longest_step = 0.5 * sigma};
  }
  std::vector<Total> terms() const override {
    return field_.tail ? std::vector{lennard_jones_energy, tail_energy} : std::vector{lennard_jones_energy};
  }
  void add_forces(const Pass& pass, const Cell& /*cell*/) override { pairs_.add_forces(pass); }
  void add_constants(Totals& totals, const Cell& cell) const override { tail_.add_to(totals, cell); }

 private:
  LennardJones field_;
  Pairs<T> pairs_;
  Tail tail_;
};

}  // namespace

template <class T>
Pairs<T>::Pairs(Executor& executor, const PairTable& table, int types, double cutoff, bool shift,
                double alpha)
    : executor_(&executor),
      kernels_(kernel::dispatch(executor, [](auto& device) { return pair_kernels(device); })),
      repulsion_(upload_as<T>(executor, table.repulsion, 12.0)),
      dispersion_(upload_as<T>(executor, table.dispersion, 6.0)) {
  std::vector<std::uint8_t> is_inert(types, 1);
  for (int pair = 0; pair < types * types; ++pair) {
    is_inert[pair / types] &= table.repulsion[pair] == 0 && table.dispersion[pair] == 0 ? 1 : 0;
  }
  is_inert_ = {executor, view_of(is_inert)};
  job_ = {{},
          types,
          repulsion_.data(),
          dispersion_.data(),
          is_inert_.data(),
          static_cast<T>(cutoff * cutoff),
          static_cast<T>(shift ? std::pow(cutoff, -6) : 0),
          alpha > 0,
          screening_of<T>(alpha, cutoff)};
}

template <class T>
void Pairs<T>::add_forces(const Pass& pass) {
  job_.pass = pass;
  run(kernels_, *executor_, job_);
}

template class Pairs<float>;
template class Pairs<double>;

Tail::Tail(const System& system, const PairTable& table, double cutoff, bool as_openmm) {
  const std::size_t types = system.type_names.size();
  std::vector<double> counts(types);
  for (const int type : system.types) {
    ++counts[type];
  }
  const auto atoms = static_cast<double>(system.size());
  for (std::size_t pair = 0; pair < types * types; ++pair) {
    const double others = counts[pair % types] + (as_openmm && pair % types == pair / types ? 1 : 0);
    const double weight = 2 * pi * counts[pair / types] * others * (as_openmm ? atoms / (atoms + 1) : 1);
    const double repulsion = table.repulsion[pair] / (9 * std::pow(cutoff, 9));
    const double dispersion = table.dispersion[pair] / (3 * std::pow(cutoff, 3));
    energy_ += weight * (repulsion - dispersion);
    virial_ += weight * (4 * repulsion - 2 * dispersion);
  }
}

void Tail::add_to(Totals& totals, const Cell& cell) const {
  totals[tail_energy] = energy_ / cell.volume();
  for (int axis = 0; axis < 3; ++axis) {
    totals[virial_total + axis] += virial_ / cell.volume();
  }
}

std::unique_ptr<Field> make_lennard_jones(Executor& executor, const System& system, Precision precision) {
  return make_in<LennardJonesField>(precision, executor, system);
}

}  // namespace headrace::particles
