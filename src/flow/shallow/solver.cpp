#include "flow/shallow/solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "flow/engine/simulation.hpp"
#include "flow/jobs.hpp"
#include "flow/shallow/forcing.hpp"
#include "flow/shallow/gauges.hpp"
#include "flow/shallow/rises.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace::flow {
namespace {

/// The host looks at the clock after so many, and at the energy of debris at their multiples.
constexpr int steps_in_chunk = Gauges::most_rows - 1;

/// Row by row, which loses few digits.
double total_of(const std::vector<double>& cells, std::int64_t width) {
  double sum = 0;
  for (auto row = cells.begin(); row != cells.end(); row += width) {
    sum += std::accumulate(row, row + width, 0.0,
                           [](double part, double value) { return std::isnan(value) ? part : part + value; });
  }
  return sum;
}

/// A GPU wants many tiles, and a tall one repeats less of its neighbours' work.
Tiles tiles_for(const Domain& domain) {
  const Cell& cells = domain.grid().cells;
  Tiles tiles{.rows = 32, .across = ceil_div(cells[0], Tiles::columns)};
  while (tiles.rows > (domain.executor().on_gpu() ? 4 : 16) &&
         tiles.across * (cells[1] / tiles.rows) < 2048) {
    tiles.rows /= 2;
  }
  tiles.down = ceil_div(cells[1], tiles.rows);
  return tiles;
}

template <class T>
class ShallowRun final : public Simulation {
 public:
  ShallowRun(const Domain& domain, Folder& folder, const ShallowProblem& problem)
      : domain_(&domain),
        executor_(&domain.executor()),
        folder_(&folder),
        problem_(&problem),
        run_stage_(std::get<RunStage<T>>(
            kernel::dispatch(*executor_, [](auto& device) { return shallow_stages(device); }))),
        sparse_(kernel::dispatch(*executor_, [](auto& device) { return sparse_kernels<T>(device); })),
        forcing_(domain, problem),
        gauges_(domain, folder, problem),
        balance_(&folder.open_series(
            "balance.csv", problem.is_debris ? std::vector<std::string>{"time", "volume", "inflow", "outflow",
                                                                        "entrained", "error"}
                                             : std::vector<std::string>{"time", "volume", "inflow", "outflow",
                                                                        "rain", "infiltration", "error"})),
        state_(domain, problem.bounds.everywhere > 0 || !problem.bounds.cells.empty() ? 7 : 6),
        middle_(domain, 3),
        device_clock_(*executor_, 1),
        stage_(make_stage()) {}

  void start() override {
    // With its ghosts, the first state needs no exchange. A step of no length then finds its waves and its
    // peaks.
    for (int field = 0; field < 3; ++field) {
      const std::vector<double>& first = field == 0 ? problem_->depth : problem_->discharges[field - 1];
      if (!first.empty()) {
        const std::vector<T> cells = with_ghosts([&](std::int64_t cell) { return first[cell]; });
        domain_->load(state_[field], cells.data(), Ghosts::with);
        domain_->load(middle_[field], cells.data(), Ghosts::with);
      }
    }
    clock_.runs = 1;
    send_clock();
    stage_.is_second = true;
    run_stage_(*executor_, stage_, domain_->grid().planes());
    fetch_clock(true);
    sparse_.read_gauges(*executor_, stage_, gauges_.cells(), 0, gauges_.rows());
    gauges_.take(0, 1);
    take_stock(problem_->options.snapshot_every > 0);
  }

  void carry(Archive& archive) override {
    archive.carry(clock_.time, clock_.steps, clock_.rained, clock_.speeds, snapshots_, stock_time_,
                  volume_initial_, peak_energy_, has_stopped_);
    archive.carry_fields(*domain_, state_.all());
    forcing_.carry(archive);
    gauges_.carry(archive);
    send_clock();
  }

  bool advance(int steps) override {
    const double every = problem_->options.snapshot_every;
    while (steps > 0 && !has_stopped_) {
      const int count = std::min(steps, steps_in_chunk - static_cast<int>(clock_.steps % steps_in_chunk));
      const double due = every > 0 ? static_cast<double>(snapshots_) * every : HUGE_VAL;
      const double stop = std::abs(due - end()) <= 1e-12 * end() ? end() : due;
      const int taken = take_steps(count, stop);
      if (clock_.time == stop) {
        take_stock(true);
      } else if (taken < count) {
        return false;
      }
      if (problem_->is_debris && taken > 0 && clock_.steps % steps_in_chunk == 0) {
        weigh_energy();
      }
      steps -= count;
    }
    return !has_stopped_;
  }

  void finish() override {
    if (!has_stopped_) {
      take_steps(1, end());
    }
    if (stock_time_ != clock_.time) {
      take_stock(false);
    }
  }

  std::int64_t steps() const override { return clock_.steps; }
  double time() const override { return clock_.time; }
  double end() const override { return problem_->options.until; }

  void deliver(ShallowOutcome& outcome) {
    gather_state(outcome);
    outcome.peak_depth = on_terrain(state_[3]);
    outcome.peak_speed = on_terrain(state_[4]);
    outcome.arrival = on_terrain(state_[5]);
    if (!domain_->team().leads()) {
      return;
    }
    for (std::size_t cell = 0; cell < outcome.arrival.size(); ++cell) {
      outcome.arrival[cell] = outcome.peak_depth[cell] > stage_.wet_depth ? outcome.arrival[cell] : NAN;
    }
    outcome.max_speed = largest_of(outcome.peak_speed);
    outcome.gauges = gauges_.table();
    outcome.balance = balance_->table();
    const auto last = [&](std::string_view name) { return outcome.balance.column(name).back(); };
    outcome.volume_initial = volume_initial_;
    outcome.volume_final = last("volume");
    outcome.inflow = last("inflow");
    outcome.outflow = last("outflow");
    outcome.rain = problem_->is_debris ? 0 : last("rain");
    outcome.exchanged = last(problem_->is_debris ? "entrained" : "infiltration");
    outcome.balance_error = last("error");
    outcome.has_stopped = has_stopped_;
  }

 private:
  template <class Value>
  std::vector<T> with_ghosts(const Value& value_of) const {
    const std::int64_t width = problem_->terrain.layout.width;
    std::vector<T> cells(domain_->dense_size(Ghosts::with));
    for (std::int64_t row = 0; row < problem_->terrain.layout.height; ++row) {
      for (std::int64_t column = 0; column < width; ++column) {
        cells[(row + 2) * (width + 4) + column + 2] = static_cast<T>(value_of(row * width + column));
      }
    }
    return cells;
  }

  template <class Number>
  const T* constant_field(const std::vector<Number>& cells, Ghosts ghosts = Ghosts::without) {
    if (cells.empty()) {
      return nullptr;
    }
    T* const field = constants_.emplace_back(*domain_, 1)[0];
    domain_->load(field, std::vector<T>(cells.begin(), cells.end()).data(), ghosts);
    return field;
  }

  Tiles make_tiles() {
    Tiles tiles = tiles_for(*domain_);
    // At first, and after a checkpoint, all count as wet.
    std::vector<std::uint8_t> wet(3 * tiles.count(), 0);
    std::fill_n(wet.begin(), 2 * tiles.count(), 1);
    for (const Cell& cell : forcing_.springs()) {
      wet[2 * tiles.count() + cell[1] / tiles.rows * tiles.across + cell[0] / Tiles::columns] = 1;
    }
    for (int side = 0; side < 2; ++side) {
      if (domain_->neighbour(side) >= 0) {
        std::fill_n(&wet[2 * tiles.count() + side * (tiles.down - 1) * tiles.across], tiles.across, 1);
      }
    }
    wet_ = Buffer<std::uint8_t>(*executor_, view_of(wet));
    tiles.wet = wet_.data();
    return tiles;
  }

  ShallowStage<T> make_stage() {
    const Terrain& terrain = problem_->terrain;
    ShallowStage<T> stage{};
    stage.grid = domain_->grid();
    stage.tiles = make_tiles();
    stage.is_debris = problem_->is_debris;
    stage.clock = device_clock_.data();
    stage.per_length = {static_cast<T>(1 / terrain.layout.cell_width),
                        static_cast<T>(1 / terrain.layout.cell_height)};
    stage.state = {state_[0], state_[1], state_[2]};
    stage.middle = {middle_[0], middle_[1], middle_[2]};
    std::ranges::transform(rises_of(*problem_), stage.rise.begin(), [&](const std::vector<double>& rises) {
      return constant_field(rises, Ghosts::with);
    });
    for (int axis = 0; stage.is_debris && axis < 2; ++axis) {
      stage.slope[axis] = constant_field(
          with_ghosts([&](std::int64_t cell) { return slopes_at(terrain, cell)[axis]; }), Ghosts::with);
    }
    stage.resistance.fields() = problem_->resistance.fields();
    stage.manning = constant_field(problem_->manning);
    stage.exchanged = state_[6];
    stage.bounds = constant_field(problem_->bounds.cells);
    stage.bound = static_cast<T>(problem_->bounds.everywhere);
    stage.entrainment = static_cast<T>(problem_->entrainment);
    stage.peak_depth = state_[3];
    stage.peak_speed = state_[4];
    stage.arrival = state_[5];
    stage.wet_depth = static_cast<T>(problem_->options.wet_depth);
    return stage;
  }

  void send_clock() { device_clock_.upload({&clock_, 1}); }

  /// Ranks must agree on their waves before each step.
  void fetch_clock(bool waves_are_new) {
    clock_ = device_clock_.download()[0];
    if (waves_are_new && domain_->team().size() > 1) {
      std::ranges::copy(domain_->team().largest({clock_.speeds[0], clock_.speeds[1]}), clock_.speeds.begin());
      send_clock();
    }
  }

  void take_stage(bool is_second) {
    stage_.is_second = is_second;
    sparse_.open_edges(*executor_, stage_, forcing_.open_cells(), forcing_.passed());
    const std::array<T*, 3>& written = is_second ? stage_.state : stage_.middle;
    const std::vector<T*> fields(written.begin(), written.end());
    domain_->step<T>(
        {2, fields, fields}, [&](Planes planes) { run_stage_(*executor_, stage_, planes); },
        stage_.tiles.rows);
  }

  /// All are queued at once. Those beyond the stop or the end do nothing.
  int take_steps(int count, double stop) {
    StepRule rule = forcing_.rule();
    rule.stop = stop;
    rule.end = end();
    const std::int64_t first = clock_.steps;
    for (int step = 0; step < count; ++step) {
      sparse_.plan_step(*executor_, stage_, rule);
      take_stage(false);
      sparse_.add_sources(*executor_, stage_, forcing_.sources());
      take_stage(true);
      sparse_.read_gauges(*executor_, stage_, gauges_.cells(), first, gauges_.rows());
      if (domain_->team().size() > 1) {
        fetch_clock(true);
      }
    }
    fetch_clock(false);
    const auto taken = static_cast<int>(clock_.steps - first);
    gauges_.take(1, taken + 1);
    if (!(clock_.speeds[0] + clock_.speeds[1] < highest_wave_speed)) {
      blow_up();
    }
    return taken;
  }

  [[noreturn]] void blow_up() {
    ShallowOutcome now;
    gather_state(now);
    if (!domain_->team().leads()) {
      throw Cancelled();
    }
    const Terrain& terrain = problem_->terrain;
    std::vector<double> waves(now.depth.size());
    for (std::size_t cell = 0; cell < waves.size(); ++cell) {
      waves[cell] = std::isnan(terrain.bed[cell])
                        ? 0
                        : std::hypot(now.u[cell], now.v[cell]) + std::sqrt(gravity * now.depth[cell]);
    }
    const Cell cell = worst_cell(domain_->shape().cells, waves);
    throw BlowUp(fmt::format(
        "the flow blew up at t = {:g} s around ({:.10g}, {:.10g}), with waves of over {:g} m/s: look there "
        "for a "
        "wrong height or depth, and give the flow some friction",
        clock_.time, terrain.layout.west + (cell[0] + 0.5) * terrain.layout.cell_width,
        terrain.layout.north - (cell[1] + 0.5) * terrain.layout.cell_height, highest_wave_speed / 2));
  }

  void weigh_energy() {
    Buffer<double> parts(*executor_, std::int64_t{domain_->grid().cells[1]} * (executor_->on_gpu() ? 32 : 1));
    sparse_.sum_energy(*executor_, stage_, parts.view());
    const double energy = domain_->team().sum({total_of(parts.download(), 1)})[0];
    peak_energy_ = std::max(peak_energy_, energy);
    has_stopped_ = energy <= problem_->stop_energy * peak_energy_;
  }

  std::vector<double> on_terrain(const T* field) const {
    std::vector<double> cells = domain_->gathered(field);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      cells[cell] = std::isnan(problem_->terrain.bed[cell]) ? NAN : cells[cell];
    }
    return cells;
  }

  void gather_state(ShallowOutcome& outcome) {
    outcome.depth = on_terrain(state_[0]);
    outcome.u = on_terrain(state_[1]);
    outcome.v = on_terrain(state_[2]);
    for (std::size_t cell = 0; cell < outcome.depth.size(); ++cell) {
      const double per_depth = outcome.depth[cell] > dry_depth ? 1 / outcome.depth[cell] : 0;
      outcome.u[cell] = outcome.u[cell] * per_depth + 0.0;
      outcome.v[cell] = -outcome.v[cell] * per_depth + 0.0;
    }
  }

  /// Adds a row to the balance.
  void take_stock(bool with_snapshot) {
    const io::RasterLayout& layout = problem_->terrain.layout;
    const double area = layout.cell_width * layout.cell_height;
    const double volume = area * total_of(domain_->gathered(state_[0]), layout.width);
    const double exchanged =
        state_[6] != nullptr ? area * total_of(domain_->gathered(state_[6]), layout.width) : 0;
    const auto [inflow, outflow] = forcing_.volumes(clock_.time);
    const auto has_data = [](double height) { return !std::isnan(height); };
    const double rain = clock_.rained == 0
                            ? 0
                            : clock_.rained * area *
                                  static_cast<double>(std::ranges::count_if(problem_->terrain.bed, has_data));
    volume_initial_ = clock_.steps == 0 ? volume : volume_initial_;
    const double error =
        volume - volume_initial_ - inflow + outflow - rain + (problem_->is_debris ? -exchanged : exchanged);
    balance_->add(problem_->is_debris
                      ? std::vector{clock_.time, volume, inflow, outflow, exchanged, error}
                      : std::vector{clock_.time, volume, inflow, outflow, rain, exchanged, error});
    stock_time_ = clock_.time;
    snapshots_ += with_snapshot ? 1 : 0;
    if (with_snapshot && folder_->is_wanted()) {
      write_snapshot();
    }
  }

  void write_snapshot() {
    const Terrain& terrain = problem_->terrain;
    const std::string name = problem_->is_debris ? "thickness" : "depth";
    ShallowOutcome now;
    gather_state(now);
    const std::vector<double> depth = problem_->is_debris ? thickness_from(terrain, now.depth) : now.depth;
    write_raster(domain_->team().context().cpu(), *folder_, *problem_, folder_->snapshot_name(name, ".tif"),
                 depth);
    folder_->add_snapshot(clock_.time, [&](io::Output& output) {
      write_image(
          output,
          {.cells = domain_->shape().cells,
           .origin = {terrain.layout.west, terrain.layout.south(), 0},
           .spacing = {terrain.layout.cell_width, terrain.layout.cell_height, 1},
           .north_first = true,
           .in_single = true,
           .time = clock_.time,
           .quantities = {{"bed", {view_of(terrain.bed)}},
                          {name, {view_of(depth)}},
                          {"velocity", {view_of(std::as_const(now.u)), view_of(std::as_const(now.v))}}}});
    });
  }

  const Domain* domain_;
  Executor* executor_;
  Folder* folder_;
  const ShallowProblem* problem_;
  RunStage<T> run_stage_;
  SparseKernels<T> sparse_;
  Forcing forcing_;
  Gauges gauges_;
  Series* balance_;
  FieldSet<T> state_;  ///< The three that flow, the two peaks, the arrival, and perhaps what was exchanged.
  FieldSet<T> middle_;
  std::vector<FieldSet<T>> constants_;
  Buffer<std::uint8_t> wet_;
  Buffer<Clock<T>> device_clock_;
  ShallowStage<T> stage_;
  Clock<T> clock_;
  std::int64_t snapshots_ = 0;
  double stock_time_ = 0;
  double volume_initial_ = 0;
  double peak_energy_ = 0;
  bool has_stopped_ = false;
};

Cost cost_of(const ShallowProblem& problem) {
  const io::RasterLayout& layout = problem.terrain.layout;
  const double wave = 1 + 2 * std::sqrt(gravity * largest_of(problem.depth));
  const double steps = (problem.is_debris ? std::min(problem.options.until, 200.0) : problem.options.until) *
                       4 * wave / layout.cell_width;
  const double updates = steps * static_cast<double>(layout.cells());
  return {updates / 1e8, steps * 3e-5 + updates / 8e9};
}

template <class T>
void solve_as(const Team& team, const ShallowProblem& problem,
              const std::function<void(ShallowOutcome&, const Folder&)>& deliver) {
  const io::RasterLayout& layout = problem.terrain.layout;
  const Domain domain(team, team.context().choose(cost_of(problem)),
                      {{static_cast<int>(layout.width), static_cast<int>(layout.height), 1}, {2, 2, 0}});
  domain.require_room(sizeof(T) * (problem.is_debris ? 14 : 12));
  Folder folder(team, problem.options.run);
  ShallowRun<T> run(domain, folder, problem);
  ShallowOutcome outcome{
      {simulate(domain, folder, run, [&] { return kernel::to_bytes(Job::shallow, problem); })}};
  run.deliver(outcome);
  if (team.leads()) {
    deliver(outcome, folder);
  }
}

void solve_part(Context& context, const ShallowProblem& problem,
                const std::function<void(ShallowOutcome&, const Folder&)>& deliver) {
  if (const Team team(context, context.options().ranks, static_cast<int>(problem.terrain.layout.height), 4);
      team.takes_part()) {
    (problem.options.precision == Precision::mixed ? solve_as<float> : solve_as<double>)(team, problem,
                                                                                         deliver);
  }
}

}  // namespace

void solve_shallow(Context& context, const ShallowProblem& problem,
                   const std::function<void(ShallowOutcome&, const Folder&)>& deliver) {
  const std::optional<JointJob> joint =
      brief_others(context, [&] { return kernel::to_bytes(Job::shallow, problem, problem.options.until); });
  solve_part(context, problem, deliver);
}

void assist_shallow(Context& context, kernel::MessageReader& brief) {
  ShallowProblem problem;
  read_brief(brief, problem, problem.options.until);
  solve_part(context, problem, nullptr);
}

void write_raster(CpuExecutor& cpu, const Folder& folder, const ShallowProblem& problem,
                  const std::string& name, const std::vector<double>& cells) {
  folder.write(name, [&](io::Output& output) {
    const io::RasterLayout& layout = problem.terrain.layout;
    if (problem.options.precision == Precision::full) {
      io::write_raster(cpu, output, layout, view_of(cells), {io::NumberType::float64, -9999});
    } else {
      const std::vector<float> rounded(cells.begin(), cells.end());
      io::write_raster(cpu, output, layout, view_of(rounded), {io::NumberType::float32, -9999});
    }
  });
}

std::vector<double> thickness_from(const Terrain& terrain, std::vector<double> depth) {
  for (std::int64_t cell = 0; cell < std::ssize(depth); ++cell) {
    depth[cell] *= depth[cell] > 0 ? cosine_at(terrain, cell) : 1;
  }
  return depth;
}

double largest_of(const std::vector<double>& cells) {
  return std::accumulate(cells.begin(), cells.end(), 0.0,
                         [](double most, double value) { return value > most ? value : most; });
}

}  // namespace headrace::flow
