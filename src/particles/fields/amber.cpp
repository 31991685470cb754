#include <numbers>

#include "headrace/kernel/dispatch.hpp"
#include "particles/engine/streams.hpp"
#include "particles/fields/all_pairs.hpp"
#include "particles/fields/bonded_terms.hpp"
#include "particles/fields/mesh.hpp"
#include "particles/fields/pairs.hpp"
#include "particles/system/units.hpp"

namespace headrace::particles {
namespace {

constexpr double overlap = 0.05;
constexpr double longest_step = 1;

template <class Function>
std::vector<double> of_each(const Amber& amber, const Function& function) {
  std::vector<double> values(amber.atoms.size());
  std::ranges::transform(amber.atoms, values.begin(), function);
  return values;
}

/// The product of two has Coulomb's constant in it.
std::vector<double> charges_of(const Amber& amber) {
  return of_each(amber, [](const Amber::Atom& atom) { return atom.charge * std::sqrt(coulomb_constant); });
}

std::vector<Total> terms_of(const Amber& amber) {
  std::vector terms{bond_energy,
                    angle_energy,
                    torsion_energy,
                    cmap_energy,
                    scaled_lennard_jones_energy,
                    scaled_coulomb_energy,
                    lennard_jones_energy,
                    tail_energy,
                    coulomb_energy,
                    background_energy,
                    born_energy};
  const bool is_pme = amber.electrostatics == Electrostatics::pme;
  std::erase_if(terms, [&](Total term) {
    return (term == cmap_energy && amber.torsion_pairs.empty()) ||
           (term == tail_energy && !(is_pme && amber.tail)) || (term == background_energy && !is_pme) ||
           (term == born_energy && (is_pme || amber.electrostatics == Electrostatics::vacuum));
  });
  return terms;
}

/// The mesh's kernels are many and small. On a GPU they have a stream of their own, and the pairs fill the
/// gaps.
class Sideline {
 public:
  Sideline(Context& context, Executor& executor)
      : main_(&executor),
        side_(executor.on_gpu() ? &context.workers(executor.device(), 1)[0].gpu() : &executor) {
    on_gpu([](auto& /*main*/, auto& side) { set_urgent(side, true); });
  }
  Sideline(const Sideline&) = delete;
  Sideline& operator=(const Sideline&) = delete;
  ~Sideline() {
    on_gpu([](auto& /*main*/, auto& side) { set_urgent(side, false); });
  }

  Executor& executor() const { return *side_; }
  void branch() const {
    on_gpu([](auto& main, auto& side) { follow(side, main); });
  }
  void join() const {
    on_gpu([](auto& main, auto& side) { follow(main, side); });
  }

 private:
  template <class Work>
  void on_gpu([[maybe_unused]] const Work& work) const {
#ifdef HEADRACE_WITH_CUDA
    if (side_ != main_) {
      work(dynamic_cast<GpuExecutor&>(*main_), dynamic_cast<GpuExecutor&>(*side_));
    }
#endif
  }

  [[maybe_unused]] Executor* main_;
  Executor* side_;
};

template <class T>
class PeriodicField final : public Field {
 public:
  PeriodicField(Context& context, Executor& executor, const System& system, const Rigging& rigging,
                double tolerance)
      : terms_(terms_of(*system.amber)),
        cutoff_(system.amber->cutoff),
        alpha_(ewald_alpha(cutoff_, tolerance)),
        charges_(upload_as<double>(executor, charges_of(*system.amber))),
        bonded_(executor, system, rigging, alpha_),
        pairs_(executor, {system.amber->repulsion, system.amber->dispersion},
               static_cast<int>(system.type_names.size()), cutoff_, false, alpha_),
        sideline_(context, executor),
        mesh_(executor, system.cell, charges_.data(), alpha_, tolerance),
        tail_(system.amber->tail
                  ? Tail(system, {system.amber->repulsion, system.amber->dispersion}, cutoff_, true)
                  : Tail()) {
    for (const double charge : charges_of(*system.amber)) {
      net_charge_ += charge;
      self_energy_ -= alpha_ * std::numbers::inv_sqrtpi * charge * charge;
    }
  }

  Needs needs() const override {
    return {.cutoff = cutoff_,
            .skin = 2,
            .overlap = overlap,
            .longest_step = longest_step,
            .exclusions = bonded_.exclusions(),
            .charges = charges_.data()};
  }
  std::vector<Total> terms() const override { return terms_; }

  void add_forces(const Pass& pass, const Cell& cell) override {
    sideline_.branch();
    bonded_.add_forces(pass);
    pairs_.add_forces(pass);
    mesh_.add_forces(sideline_.executor(), pass, cell);
    sideline_.join();
  }

  void add_constants(Totals& totals, const Cell& cell) const override {
    tail_.add_to(totals, cell);
    totals[coulomb_energy] += self_energy_;
    totals[background_energy] =
        -std::numbers::pi * net_charge_ * net_charge_ / (2 * cell.volume() * alpha_ * alpha_);
    for (int axis = 0; axis < 3; ++axis) {
      totals[virial_total + axis] += totals[background_energy];
    }
  }

 private:
  std::vector<Total> terms_;
  double cutoff_;
  double alpha_;
  Buffer<double> charges_;
  BondedTerms bonded_;
  Pairs<T> pairs_;
  Sideline sideline_;
  Mesh<T> mesh_;
  Tail tail_;
  double net_charge_ = 0;
  double self_energy_ = 0;
};

template <class T>
class IsolatedField final : public Field {
 public:
  IsolatedField(Executor& executor, const System& system, const Rigging& rigging)
      : executor_(&executor),
        terms_(terms_of(*system.amber)),
        bonded_(executor, system, rigging, 0),
        kernels_(kernel::dispatch(executor, [](auto& device) { return all_pairs_kernels(device); })),
        types_(upload_as<std::uint32_t>(executor, system.types, 1, padding)) {
    const Amber& amber = *system.amber;
    const auto radius = [](const Amber::Atom& atom) {
      return atom.born_radius - AllPairsJob<double>::radius_offset;
    };
    const std::vector<double> ones(system.size() + padding, 1);
    job_ = {.electrostatics = amber.electrostatics,
            .exclusions = bonded_.exclusions(),
            .types = static_cast<int>(system.type_names.size()),
            .repulsion = keep(amber.repulsion, 12),
            .dispersion = keep(amber.dispersion, 6),
            .type_of = types_.data(),
            .charges = keep(charges_of(amber)),
            .radii = keep(of_each(amber, radius)),
            .scaled_radii = keep(
                of_each(amber, [&](const Amber::Atom& atom) { return atom.born_screen * radius(atom); })),
            .overlap = static_cast<T>(overlap),
            .places = {keep(ones), keep(ones), keep(ones)},
            .born_radii = keep(ones),
            .slopes = keep(ones)};
  }

  Needs needs() const override { return {.longest_step = longest_step}; }
  std::vector<Total> terms() const override { return terms_; }

  void add_forces(const Pass& pass, const Cell& /*cell*/) override {
    job_.pass = pass;
    run(kernels_, *executor_, job_);
    bonded_.add_forces(pass);
  }

 private:
  static constexpr std::size_t padding = Rows::cpu_padding;

  T* keep(const std::vector<double>& values, double factor = 1) {
    return arrays_.emplace_back(upload_as<T>(*executor_, values, factor, padding)).data();
  }

  Executor* executor_;
  std::vector<Total> terms_;
  BondedTerms bonded_;
  Kernels<AllPairsJob> kernels_;
  Buffer<std::uint32_t> types_;
  std::vector<Buffer<T>> arrays_;
  AllPairsJob<T> job_{};
};

}  // namespace

std::unique_ptr<Field> make_amber(Context& context, Executor& executor, const System& system,
                                  Precision precision, const Rigging& rigging, double usual_tolerance) {
  if (system.amber->electrostatics != Electrostatics::pme) {
    return make_in<IsolatedField>(precision, executor, system, rigging);
  }
  const double tolerance = system.amber->tolerance > 0 ? system.amber->tolerance : usual_tolerance;
  if (precision == Precision::mixed && tolerance < 1e-6) {
    throw InputError("a tolerance below 1e-6 needs double precision");
  }
  return make_in<PeriodicField>(precision, context, executor, system, rigging, tolerance);
}

}  // namespace headrace::particles
