#include "particles/dynamics/records.hpp"

#include <fmt/core.h>

#include "headrace/kernel/fields.hpp"
#include "particles/formats/formats.hpp"

namespace headrace::particles {
namespace {

constexpr io::CheckpointFormat format{.module = "particles", .version = 1};

const std::vector<std::string> columns{"stage",   "step",  "time",     "temperature", "potential",
                                       "kinetic", "total", "pressure", "volume",      "density"};

std::vector<std::string> headings_of(Units units) {
  const std::string_view energy = energy_unit(units);
  using Names = std::array<std::string_view, 8>;
  const Names names =
      units == Units::reduced
          ? Names{"tau", "epsilon/kB", energy, energy, energy, "epsilon/sigma^3", "sigma^3", "m/sigma^3"}
          : Names{"ps", "K", energy, energy, energy, "bar", "A^3", "g/cm^3"};
  std::vector<std::string> headings = columns;
  for (std::size_t place = 0; place < names.size(); ++place) {
    headings[place + 2] += fmt::format("({})", names[place]);
  }
  return headings;
}

/// The last stage may be made longer, unless its length sets its temperatures.
std::uint64_t digest_of(const System& system, Plan plan) {
  plan.stages.back().steps = plan.stages.back().final_temperature ? plan.stages.back().steps : 0;
  return kernel::digest_of(kernel::to_bytes(system, plan));
}

}  // namespace

Records::Records(const System& system, const Plan& plan, const MdOptions& options, const Executor& executor)
    : plan_(&plan),
      options_(&options),
      folder_(options.run),
      identity_{format, options.run.folder.empty() ? 0 : digest_of(system, plan), &executor},
      thermo_(&folder_.open_series("thermo.csv", headings_of(system.units))) {
  for (const char* const name : {"final.rst7", "final.data", "final.xyz"}) {
    folder_.refuse_input(options.run.folder.empty() ? "" : options.run.folder / name);
  }
  if (!options.trajectory.empty()) {
    folder_.refuse_input(options.trajectory);
    trajectory_.emplace(options.trajectory, system, plan.trajectory_every, !plan.unwrapped);
  }
}

std::optional<std::string> Records::begin() {
  std::vector<std::string> parts =
      folder_.open_checkpoint(identity_, static_cast<double>(plan_->steps_before(plan_->stages.size())));
  Trajectory::Extent extent;
  if (options_->run.resume) {
    if (parts.size() != 2) {
      throw InputError("the checkpoint does not have the parts that this run needs");
    }
    kernel::from_bytes(parts[0], thermo_->values(), extent);
  }
  if (trajectory_) {
    trajectory_->go_on_from(extent);
  }
  folder_.begin();
  if (options_->on_thermo) {
    options_->on_thermo(thermo_->table().names, {});
  }
  return parts.empty() ? std::nullopt : std::optional(std::move(parts[1]));
}

void Records::save(bool is_finished, std::int64_t steps_done, std::string state) {
  const Trajectory::Extent extent = trajectory_ ? trajectory_->secure() : Trajectory::Extent();
  std::vector parts{kernel::to_bytes(thermo_->values(), extent)};
  parts.push_back(std::move(state));
  folder_.save_checkpoint(identity_, is_finished, static_cast<double>(steps_done), std::move(parts));
}

void Records::add_row(const std::array<double, 10>& row) {
  thermo_->add(row);
  if (options_->on_thermo) {
    options_->on_thermo(thermo_->table().names, row);
  }
}

void Records::finish(MdResult& result) const {
  result.thermo = {columns, thermo_->table().values};
  result.headings = thermo_->table().names;
  const System& last = result.system;
  const char* const name = last.amber                                            ? "final.rst7"
                           : last.cell.is_periodic() && has_masses_by_type(last) ? "final.data"
                                                                                 : "final.xyz";
  folder_.write(name,
                [&](io::Output& output) { write_system(output, last, system_format_of(name), result.time); });
  if (result.conductivity) {
    folder_.write("conductivity.csv", [&](io::Output& output) {
      output.write(io::to_csv(
          {{"time(ps)", "x(W/m/K)", "y(W/m/K)", "z(W/m/K)"}, result.conductivity->running.values}));
    });
  }
}

}  // namespace headrace::particles
