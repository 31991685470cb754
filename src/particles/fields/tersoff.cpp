#include <numbers>

#include "headrace/kernel/dispatch.hpp"
#include "particles/fields/fields.hpp"
#include "particles/fields/tersoff_kernel.hpp"

namespace headrace::particles {
namespace {

std::array<double, tersoff_columns> columns_of(const Tersoff::Entry& entry) {
  std::array<double, tersoff_columns> row{};
  row[middle_column] = entry.radius;
  row[rate_column] = std::numbers::pi / 2 / std::max(entry.half_width, 1e-12);
  row[repulsion_column] = entry.repulsion / 2;
  row[lambda1_column] = entry.lambda1;
  row[attraction_column] = entry.attraction / 2;
  row[lambda2_column] = entry.lambda2;
  row[beta_column] = entry.beta;
  row[power_column] = entry.n;
  row[outer_power_column] = entry.n > 0 ? -0.5 / entry.n : 0;
  row[gamma_column] = entry.gamma;
  row[bend_column] = entry.gamma * entry.c * entry.c / (entry.d * entry.d);
  row[d_squared_column] = entry.d * entry.d;
  row[cosine_column] = entry.cos_theta0;
  row[linear_column] = entry.m == 1 ? entry.lambda3 : 0;
  row[cubic_column] = entry.m == 3 ? std::pow(entry.lambda3, 3) : 0;
  return row;
}

template <class T>
class TersoffField final : public Field {
 public:
  TersoffField(Executor& executor, const System& system)
      : executor_(&executor),
        kernels_(kernel::dispatch(executor, [](auto& device) { return tersoff_kernels(device); })) {
    const std::vector<Tersoff::Entry>& entries = system.tersoff->entries;
    const std::size_t types = system.type_names.size();
    std::vector<double> table(tersoff_columns * entries.size());
    std::vector<double> reaches(types * types);
    for (std::size_t place = 0; place < entries.size(); ++place) {
      const std::array<double, tersoff_columns> row = columns_of(entries[place]);
      for (std::size_t column = 0; column < row.size(); ++column) {
        table[column * entries.size() + place] = row[column];
        job_.first[column] = static_cast<T>(table[column * entries.size()]);
      }
      const double outer = entries[place].radius + entries[place].half_width;
      double& reach = reaches[place / types / types * types + place % types];
      reach = std::max(reach, outer * outer);
      cutoff_ = std::max(cutoff_, outer);
      job_.has_lambda3 = job_.has_lambda3 || entries[place].lambda3 != 0;
    }
    table_ = upload_as<T>(executor, table);
    reaches_ = upload_as<T>(executor, reaches);
    job_.types = static_cast<int>(types);
    job_.table = table_.data();
    job_.reaches = reaches_.data();
    job_.first_reach = static_cast<T>(reaches[0]);
  }

  Needs needs() const override {
    return {.cutoff = cutoff_, .skin = 1, .overlap = 0.2, .longest_step = 1, .pushes_neighbours = true};
  }
  std::vector<Total> terms() const override { return {tersoff_energy}; }

  void add_forces(const Pass& pass, const Cell& /*cell*/) override {
    job_.pass = pass;
    run(kernels_, *executor_, job_);
  }

 private:
  Executor* executor_;
  Kernels<TersoffJob> kernels_;
  TersoffJob<T> job_{};
  Buffer<T> table_;
  Buffer<T> reaches_;
  double cutoff_ = 0;
};

}  // namespace

std::unique_ptr<Field> make_tersoff(Executor& executor, const System& system, Precision precision) {
  return make_in<TersoffField>(precision, executor, system);
}

}  // namespace headrace::particles
