#include "headrace/flow/case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "flow/case/fluid.hpp"
#include "flow/case/passage.hpp"
#include "flow/case/results.hpp"
#include "flow/case/sampler.hpp"
#include "flow/engine/measures.hpp"
#include "flow/engine/simulation.hpp"
#include "flow/jobs.hpp"

namespace headrace::flow {
namespace {

template <class Values>
void extend(Values& values, const Values& more) {
  values.insert(values.end(), more.begin(), more.end());
}

std::vector<std::int64_t> solid_cells(const Stage& stage) {
  const Grid& grid = stage.domain->grid();
  std::vector<double> counts(stage.problem->obstacles.size());
  std::vector<std::int64_t> cells;
  for (std::int64_t row = 0; !counts.empty() && row < grid.box().rows(); ++row) {
    for (Cell cell = grid.box().cell(row * grid.cells[0]); cell[0] < grid.cells[0]; ++cell[0]) {
      if (const int obstacle = stage.cells->at(cell); obstacle != 0) {
        cells.push_back(grid.index(cell));
        ++counts[obstacle - 1];
      }
    }
  }
  counts = stage.domain->team().sum(counts);
  for (std::size_t obstacle = 0; obstacle < counts.size(); ++obstacle) {
    if (counts[obstacle] == 0) {
      stage.folder->warn(fmt::format(
          "the obstacle '{}' has no cell of its own: it is outside the domain, within another, or too thin",
          stage.problem->obstacles[obstacle].name));
    }
  }
  return cells;
}

template <class T>
class CaseRun final : public Simulation {
 public:
  CaseRun(const Stage& stage, Folder& folder, Job job)
      : stage_(&stage),
        problem_(stage.problem),
        domain_(stage.domain),
        folder_(&folder),
        fluid_(job == Job::lbm ? make_lbm<T>(stage) : make_projection<T>(stage)),
        fields_(*domain_, problem_->dimensions + 1),
        means_(*domain_, problem_->output.average_from ? fields_.count() : 0),
        solid_(domain_->executor(), solid_cells(stage)),
        probes_(stage, problem_->output.probes),
        history_(&folder.open_series("history.csv", column_names(job))) {
    check_passage();
  }

  void start() override {
    const std::int64_t cells = domain_->shape().count();
    for (int axis = 0; axis < problem_->dimensions; ++axis) {
      if (!problem_->initial_field.empty()) {
        const auto first = problem_->initial_field.begin() + axis * cells;
        domain_->load(fields_[axis], std::vector<T>(first, first + cells).data());
      } else if (problem_->initial_velocity[axis] != 0) {
        domain_->load(fields_[axis], std::vector<T>(cells, problem_->initial_velocity[axis]).data());
      }
      solid_.clear(fields_[axis]);
    }
    fluid_->start(fields_);
    record(true);
  }

  void carry(Archive& archive) override {
    archive.carry(ticks_, averaged_, recorded_steps_);
    archive.carry_fields(*domain_, means_.all());
    fluid_->carry(archive);
  }

  bool advance(int steps) override {
    for (; steps > 0; --steps) {
      const Reached reached = fluid_->step(static_cast<double>(ticks_) * stage_->interval);
      if (reached == Reached::end) {
        return false;
      }
      if (reached == Reached::stop) {
        record(true);
      }
    }
    return true;
  }

  void finish() override {
    fluid_->finish();
    if (steps() != recorded_steps_) {
      record(false);
    }
  }

  std::int64_t steps() const override { return fluid_->steps(); }
  double time() const override { return fluid_->time(); }
  double end() const override { return problem_->end; }

  void deliver(const std::vector<Vector>& points, CaseResult& result) {
    observe();
    gather(result);
    result.samples = sample(points);
    result.divergence = fluid_->divergence();
    if (!domain_->team().leads()) {
      return;
    }
    if (problem_->output.average_from && averaged_ == 0) {
      folder_->warn("there are no means: output.average_from is after the history's last regular row");
    }
    if (problem_->output.fields_every > 0 && problem_->output.fields_every < stage_->interval * (1 - 1e-9)) {
      folder_->warn("there is only one snapshot for each row of the history: lower output.every");
    }
    result.history = history_->table();
    result.loads = loads_of(*problem_, result.history);
    result.max_speed = std::ranges::max(speeds_of(result.fields));
    fluid_->describe(result);
    folder_->write("fields.vti", [&](io::Output& output) {
      write_fields(output, *problem_, result, std::is_same_v<T, float>);
    });
    if (!points.empty()) {
      folder_->write("samples.csv", [&](io::Output& output) { output.write(to_csv(result.samples)); });
    }
  }

 private:
  std::vector<std::string> column_names(Job job) const {
    std::vector<std::string> names{"time", "max_component"};
    if (job == Job::incompressible) {
      names.emplace_back("divergence");
    }
    for (const Obstacle& obstacle : problem_->obstacles) {
      extend(names, load_names(*problem_, obstacle));
    }
    for (std::size_t probe = 1; probe <= problem_->output.probes.size(); ++probe) {
      extend(names, field_names(*problem_, fmt::format("probe{}_", probe)));
    }
    return names;
  }

  void observe() {
    fluid_->observe(fields_);
    for (T* const field : fields_.all()) {
      solid_.clear(field);
    }
  }

  FlowFields gathered(FieldSet<T>& fields) const {
    FlowFields whole;
    for (int axis = 0; axis < problem_->dimensions; ++axis) {
      whole.velocity.push_back(domain_->gathered(fields[axis]));
    }
    whole.pressure = domain_->gathered(fields[problem_->dimensions]);
    return whole;
  }

  void gather(CaseResult& result) {
    result.time = time();
    result.fields = gathered(fields_);
    result.means = averaged_ > 0 ? gathered(means_) : FlowFields();
    result.solid = solid_marks();
  }

  /// Of the whole domain, on rank 0.
  std::vector<std::uint8_t> solid_marks() {
    std::vector<std::uint8_t> solid(domain_->team().leads() ? domain_->shape().count() : 0);
    if (!problem_->obstacles.empty()) {
      FieldSet<T> marks(*domain_, 1);
      solid_.place(marks[0], std::vector<T>(solid_.size(), 1));
      std::ranges::copy(domain_->gathered(marks[0]), solid.begin());
    }
    return solid;
  }

  /// Both solvers would go on regardless, the one through the obstacle and the other by compressing the
  /// fluid.
  void check_passage() {
    if (problem_->obstacles.empty() || !has_outlet(*problem_)) {
      return;
    }
    std::vector<std::uint8_t> solid = solid_marks();
    if (!domain_->team().leads()) {
      return;
    }
    const Passage passage = find_passage(*problem_, std::move(solid));
    if (passage.sealed > 0 && passage.open == 0) {
      throw InputError(
          "on this grid the obstacles leave no way from the inlets to an outlet: is a gap narrower than a "
          "cell, or a mask the wrong way round?");
    }
    if (passage.sealed > 0) {
      folder_->warn(
          fmt::format("{} of the inlets' {} cells have no way to an outlet, and the flow near them is wrong",
                      passage.sealed, passage.sealed + passage.open));
    }
  }

  Table sample(const std::vector<Vector>& points) {
    Table table{{"x", "y", "z"}};
    table.names.resize(problem_->dimensions);
    Sampler<T> sampler(*stage_, points);
    std::vector<std::vector<double>> parts{sampler.sample(fields_, time())};
    extend(table.names, field_names(*problem_));
    if (averaged_ > 0) {
      parts.push_back(sampler.sample(means_, time()));
      extend(table.names, field_names(*problem_, "", "_mean"));
    }
    for (std::size_t point = 0; point < points.size(); ++point) {
      table.values.insert(table.values.end(), points[point].begin(),
                          points[point].begin() + problem_->dimensions);
      for (const std::vector<double>& part : parts) {
        table.values.insert(table.values.end(), &part[point * fields_.count()],
                            &part[point * fields_.count()] + fields_.count());
      }
    }
    return table;
  }

  [[noreturn]] void blow_up(const std::string& advice) {
    const std::vector<double> speeds = speeds_of(gathered(fields_));
    if (!domain_->team().leads()) {
      throw Cancelled();
    }
    throw BlowUp(fmt::format("the flow blew up between t = {:g} and {:g}, around {}: {}",
                             std::max(static_cast<double>(ticks_ - 1), 0.0) * stage_->interval, time(),
                             text_of(*problem_, position_of(*problem_, worst_cell(problem_->cells, speeds))),
                             advice));
  }

  void record(bool is_tick) {
    observe();
    std::vector<T*> velocity = fields_.all();
    velocity.pop_back();
    const double speed = largest_value(*domain_, velocity);
    if (const std::optional<std::string> advice = fluid_->judge(speed)) {
      blow_up(*advice);
    }
    const std::optional<double> divergence = fluid_->divergence();
    std::vector<double> row =
        divergence ? std::vector{time(), speed, *divergence} : std::vector{time(), speed};
    const std::vector<double> forces = fluid_->forces();
    for (std::size_t first = 0; first < forces.size(); first += 3) {
      extend(row, load_values(*problem_, &forces[first]));
    }
    extend(row, probes_.sample(fields_, time()));
    history_->add(row);
    recorded_steps_ = steps();
    if (is_tick) {
      tick();
    }
  }

  void tick() {
    const CaseOutput& output = problem_->output;
    if (output.average_from && time() >= *output.average_from * (1 - 1e-12)) {
      ++averaged_;
      for (int field = 0; field < fields_.count(); ++field) {
        sweeps_of<T>(*domain_).blend(domain_->executor(), domain_->grid(), fields_[field], T{1} / averaged_,
                                     means_[field]);
      }
    }
    if (folder_->is_wanted() && output.fields_every > 0 &&
        ticks_ % std::max(std::llround(output.fields_every / stage_->interval), 1LL) == 0) {
      CaseResult now;
      gather(now);
      folder_->add_snapshot(time(), [&](io::Output& file) { write_fields(file, *problem_, now, true); });
    }
    ++ticks_;
  }

  const Stage* stage_;
  const Case* problem_;
  const Domain* domain_;
  Folder* folder_;
  std::unique_ptr<Fluid<T>> fluid_;
  FieldSet<T> fields_;
  FieldSet<T> means_;
  CellList<T> solid_;
  Sampler<T> probes_;
  Series* history_;
  std::int64_t ticks_ = 0;  ///< The number of the next multiple of the interval.
  std::int64_t averaged_ = 0;
  std::int64_t recorded_steps_ = 0;
};

Cost cost_of(Job job, const Case& problem) {
  const double speed = std::max(given_speed(problem), problem.viscosity / spacing(problem, 0));
  const double steps = problem.end * speed / spacing(problem, 0) / (job == Job::lbm ? problem.lbm.speed : 1);
  const double updates = steps * static_cast<double>(shape_of(problem).count()) * (problem.dimensions - 1);
  return job == Job::lbm ? Cost{updates / 4e8, steps * 1e-5 + updates / 3e10}
                         : Cost{updates / 3e7, steps * 2e-4 + updates / 4e9};
}

template <class T>
CaseResult run_as(const Team& team, Job job, const Case& problem, const CaseOptions& options) {
  const Domain domain(team, team.context().choose(cost_of(job, problem)), shape_of(problem));
  // Maps of a grid that cannot be held would take long to make, and as much memory as the machine has.
  domain.require_room(sizeof(T) *
                      (job == Job::lbm ? 11 * problem.dimensions - 10 : 4 * problem.dimensions + 3));
  Folder folder(team, options.run);
  const Solids solids(problem);
  const SolidMap cells = solids.map(team.context().cpu(), domain.grid());
  const Stage stage{&problem, &domain, &folder, &solids, &cells, record_interval(problem)};
  CaseRun<T> run(stage, folder, job);
  CaseResult result{simulate(domain, folder, run, [&] { return kernel::to_bytes(job, sizeof(T), problem); })};
  run.deliver(options.samples, result);
  return result;
}

CaseResult run_part(Context& context, Job job, const Case& problem, const CaseOptions& options) {
  const Team team(context, context.options().ranks, problem.cells[problem.dimensions - 1], 2);
  if (!team.takes_part()) {
    return {};
  }
  const Precision precision =
      options.precision.value_or(job == Job::lbm ? Precision::mixed : Precision::full);
  return precision == Precision::mixed ? run_as<float>(team, job, problem, options)
                                       : run_as<double>(team, job, problem, options);
}

CaseResult run_case(Context& context, Job job, const Case& problem, CaseOptions options) {
  check(problem);
  for (const Vector& point : options.samples) {
    check_within(problem, point, "the point to sample");
  }
  for (int axis = 1; job == Job::lbm && axis < problem.dimensions; ++axis) {
    if (std::abs(spacing(problem, axis) / spacing(problem, 0) - 1) > 1e-6) {
      throw InputError(
          fmt::format("lbm needs square cells, and these are {:g} along x and {:g} along {}: make grid.cells "
                      "proportional to domain.size, or use incompressible",
                      spacing(problem, 0), spacing(problem, axis), "xyz"[axis]));
    }
  }
  extend(options.run.inputs, problem.files);
  const std::optional<JointJob> joint = brief_others(context, [&] {
    return kernel::to_bytes(job, problem, problem.end, options.precision, options.samples);
  });
  return run_part(context, job, problem, options);
}

}  // namespace

CaseResult lbm(Context& context, const Case& problem, const CaseOptions& options) {
  return run_case(context, Job::lbm, problem, options);
}

CaseResult incompressible(Context& context, const Case& problem, const CaseOptions& options) {
  return run_case(context, Job::incompressible, problem, options);
}

void assist_case(Context& context, Job job, kernel::MessageReader& brief) {
  Case problem;
  CaseOptions options;
  read_brief(brief, problem, problem.end, options.precision, options.samples);
  run_part(context, job, problem, options);
}

}  // namespace headrace::flow
