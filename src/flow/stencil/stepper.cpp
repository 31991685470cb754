#include "flow/stencil/stepper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "flow/engine/measures.hpp"
#include "flow/stencil/cpu_pass.hpp"

namespace headrace::flow {
namespace {

std::array<int, 3> pass_radius(const std::vector<int>& radius) {
  std::array<int, 3> along{};
  for (int axis = 0; axis < std::ssize(radius); ++axis) {
    along[pass_axis(static_cast<int>(radius.size()), axis)] = radius[axis];
  }
  return along;
}

/// From an array's indices, whose last is x.
Cell cell_of(const std::vector<std::int64_t>& indices, int missing) {
  Cell cell{missing, missing, missing};
  std::copy(indices.rbegin(), indices.rend(), cell.begin());
  return cell;
}

template <class T>
class Stepper final : public Simulation {
 public:
  Stepper(const Domain& domain, Folder& folder, const Stencil<T>& rule, const StencilProblem& problem,
          const StencilFields<T>& fields, std::int64_t end)
      : domain_(&domain),
        rule_(&rule),
        problem_(&problem),
        fields_(&fields),
        end_(end),
        now_(domain, static_cast<int>(rule.fields.size())),
        next_(domain, now_.count()),
        probed_(domain.executor(), probed_cells()),
        series_(&folder.open_series("probes.csv", column_names())) {
    if (domain.executor().on_gpu()) {
      run({0, 0}, 1);  // It may have to be compiled, which is no part of a step's time.
    }
  }

  void start() override {
    for (int field = 0; field < now_.count(); ++field) {
      domain_->load(now_[field], fields_->arrays[field].data(), Ghosts::without, fields_->memory);
    }
    was_finite_ = std::isfinite(largest_value(*domain_, now_.all()));
    domain_->step(halos_of(now_), nullptr);
    record();
  }

  void carry(Archive& archive) override {
    archive.carry(steps_, was_finite_);
    archive.carry_fields(*domain_, now_.all());
    if (archive.restores()) {
      checked_ = steps_;
      domain_->step(halos_of(now_), nullptr);
    }
  }

  bool advance(int passes) override {
    constexpr int steps_between_checks = 512;
    for (; passes > 0 && steps_ < end_; --passes) {
      const std::int64_t every = problem_->probes.empty() ? INT64_MAX : problem_->probe_every;
      const int count =
          static_cast<int>(std::min({std::int64_t{steps_a_pass()}, end_ - steps_, every - steps_ % every}));
      domain_->step(halos_of(next_), [&](Planes planes) { run(planes, count); });
      std::swap(now_, next_);
      steps_ += count;
      if (steps_ % every == 0) {
        record();
      }
      if (was_finite_ && (steps_ == end_ || steps_ - checked_ >= steps_between_checks)) {
        require_finite();
      }
    }
    return steps_ < end_;
  }

  /// A CPU's cache holds more planes than a GPU's registers. Ranks keep to what their halos allow.
  int steps_a_pass() const {
    const int usual = steps_per_pass(*rule_);
    const bool goes_deeper = usual == 2 && problem_->shape.size() == 3 && !domain_->executor().on_gpu() &&
                             domain_->team().size() == 1;
    return goes_deeper ? 2 * usual : usual;
  }

  std::int64_t steps() const override { return steps_; }
  double time() const override { return static_cast<double>(steps_); }
  double end() const override { return static_cast<double>(end_); }

  Table deliver() {
    for (int field = 0; field < now_.count(); ++field) {
      if (rule_->changes[field]) {
        domain_->gather(now_[field], fields_->arrays[field].data(), Ghosts::without, fields_->memory);
      }
    }
    return series_->table();
  }

 private:
  std::vector<std::string> column_names() const {
    std::vector<std::string> names{"step"};
    for (const std::string& field : rule_->fields) {
      for (const std::vector<std::int64_t>& probe : problem_->probes) {
        names.push_back(fmt::format("{}_{}", field, fmt::join(probe, "_")));
      }
    }
    return names;
  }

  /// Another rank's cell is read as this one's first, and then passed over.
  std::vector<std::int64_t> probed_cells() const {
    const Grid& grid = domain_->grid();
    std::vector<std::int64_t> cells;
    for (const std::vector<std::int64_t>& probe : problem_->probes) {
      const Cell cell = grid.local(cell_of(probe, 0));
      cells.push_back(grid.owns(cell) ? grid.index(cell) : 0);
    }
    return cells;
  }

  void record() {
    std::vector<double> row{domain_->team().leads() ? time() : 0};
    for (int field = 0; field < now_.count(); ++field) {
      const std::vector<T> values = probed_.pick(now_[field]);
      for (std::size_t probe = 0; probe < values.size(); ++probe) {
        row.push_back(domain_->grid().owns(domain_->grid().local(cell_of(problem_->probes[probe], 0)))
                          ? values[probe]
                          : 0);
      }
    }
    series_->add(domain_->team().sum(row));
  }

  Halos<T> halos_of(FieldSet<T>& fields) const {
    const int depth = domain_->grid().halo[domain_->grid().cut];
    return depth > 0 && domain_->team().size() > 1 ? Halos<T>{depth, fields.all(), fields.all()}
                                                   : Halos<T>{0};
  }

  void run(Planes planes, int count) {
    const Grid& grid = domain_->grid();
    const int dimensions = static_cast<int>(problem_->shape.size());
    const bool is_shared = domain_->team().size() > 1;
    const auto held_beyond = [&](int side) {
      return is_shared && domain_->neighbour(side) >= 0 ? grid.halo[grid.cut] : 0;
    };
    StencilPass<T> pass{.from = now_[0],
                        .to = next_[0],
                        .field_stride = grid.size,
                        .plane_stride = grid.stride[grid.cut],
                        .row_stride = grid.stride[1],
                        .axes = {{1, true, false}, {1, true, false}, {1, true, false}},
                        .first_plane = grid.first_plane,
                        .held_begin = grid.first_plane - held_beyond(0),
                        .held_end = grid.first_plane + grid.cells[grid.cut] + held_beyond(1),
                        .begin = grid.first_plane + planes.begin,
                        .end = grid.first_plane + planes.end,
                        .steps = count,
                        .first_step = steps_};
    for (int axis = 0; axis < dimensions; ++axis) {
      pass.axes[pass_axis(dimensions, axis)] = {static_cast<int>(problem_->shape[axis]),
                                                problem_->edges[axis] == Edge::periodic,
                                                problem_->edges[axis] == Edge::reflecting};
    }
    if (Executor& executor = domain_->executor(); executor.on_gpu()) {
      rule_->on_gpu(dynamic_cast<GpuExecutor&>(executor), pass);
    } else {
      run_pass(dynamic_cast<CpuExecutor&>(executor),
               CpuRule<T>{now_.count(), pass_radius(rule_->radius), &rule_->on_cpu}, pass);
    }
  }

  void require_finite() {
    for (int field = 0; field < now_.count(); ++field) {
      if (!rule_->changes[field] || std::isfinite(largest_value<T>(*domain_, {now_[field]}))) {
        continue;
      }
      const std::vector<double> values = domain_->gathered(now_[field]);
      if (!domain_->team().leads()) {
        throw Cancelled();
      }
      const Cell cell = worst_cell(domain_->shape().cells, values);
      throw BlowUp(
          fmt::format("{} ceased to be finite between steps {} and {}, around [{}]: is the rule stable?",
                      rule_->fields[field], checked_, steps_,
                      fmt::join(cell.rend() - std::ssize(problem_->shape), cell.rend(), ", ")));
    }
    checked_ = steps_;
  }

  const Domain* domain_;
  const Stencil<T>* rule_;
  const StencilProblem* problem_;
  const StencilFields<T>* fields_;
  std::int64_t end_;
  FieldSet<T> now_;
  FieldSet<T> next_;
  CellList<T> probed_;
  Series* series_;
  std::int64_t steps_ = 0;
  std::int64_t checked_ = 0;
  bool was_finite_ = false;
};

}  // namespace

template <class T>
int steps_per_pass(const Stencil<T>& rule) {
  const auto [columns, rows, planes] = pass_radius(rule.radius);
  return steps_per_pass(static_cast<int>(rule.fields.size()), columns, rows, planes);
}

template <class T>
Shape shape_of(const Stencil<T>& rule, const StencilProblem& problem) {
  Shape shape{.cells = cell_of(problem.shape, 1), .cut = problem.shape.size() == 3 ? 2 : 1};
  if (problem.shape.size() > 1) {
    shape.halo[shape.cut] = steps_per_pass(rule) * rule.radius[0];
    shape.periodic = problem.edges[0] == Edge::periodic;
  }
  return shape;
}

template <class T>
StencilReport run_stencil(const Team& team, Executor& executor, const Stencil<T>& rule,
                          const StencilProblem& problem, const StencilFields<T>& fields, std::int64_t steps,
                          const RunOptions& options) {
  const Domain domain(team, executor, shape_of(rule, problem));
  Folder folder(team, options);
  Stepper<T> stepper(domain, folder, rule, problem, fields, steps);
  const RunReport report = simulate(domain, folder, stepper, [&] {
    Message bytes =
        kernel::to_bytes(Job::stencil_single, sizeof(T), rule.text, rule.fields, rule.radius, problem);
    for (const View<T> array : fields.arrays) {
      HostArray<const T> on_host(team.context(), array, fields.memory);
      const View<const std::byte> values = bytes_of(on_host.fetched());
      kernel::put(bytes, kernel::digest_of({reinterpret_cast<const char*>(values.data()),
                                            static_cast<std::size_t>(values.size())}));
    }
    return bytes;
  });
  return {report, stepper.steps_a_pass(), 0, stepper.deliver()};
}

template int steps_per_pass(const Stencil<float>&);
template int steps_per_pass(const Stencil<double>&);
template Shape shape_of(const Stencil<float>&, const StencilProblem&);
template Shape shape_of(const Stencil<double>&, const StencilProblem&);
template StencilReport run_stencil(const Team&, Executor&, const Stencil<float>&, const StencilProblem&,
                                   const StencilFields<float>&, std::int64_t, const RunOptions&);
template StencilReport run_stencil(const Team&, Executor&, const Stencil<double>&, const StencilProblem&,
                                   const StencilFields<double>&, std::int64_t, const RunOptions&);

}  // namespace headrace::flow
