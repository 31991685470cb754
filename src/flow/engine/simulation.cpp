#include "flow/engine/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "headrace/core/stopwatch.hpp"
#include "headrace/io/checkpoint.hpp"

namespace headrace::flow {
namespace {

constexpr io::CheckpointFormat format{.module = "flow", .version = 1};

class Loop {
 public:
  Loop(const Domain& domain, Folder& folder, Simulation& simulation, std::uint64_t digest)
      : domain_(&domain),
        team_(&domain.team()),
        folder_(&folder),
        simulation_(&simulation),
        identity_{format, digest, &domain.executor()},
        saves_(folder.saves()) {
    team_->share(saves_);
  }

  void begin() {
    bool resumes = folder_->options().resume;
    std::vector<std::string> parts = folder_->open_checkpoint(identity_, simulation_->end());
    team_->share(resumes, parts);
    if (resumes) {
      Archive archive(std::move(parts));
      folder_->carry(archive);
      simulation_->carry(archive);
    }
    folder_->begin();
    if (!resumes) {
      simulation_->start();
    }
  }

  /// Returns the seconds that the steps took.
  double run() {
    constexpr double seconds_between_looks = 0.05;
    double seconds = 0;
    Stopwatch since_saved;
    for (int steps = 1;;) {
      const Stopwatch batch;
      const bool more = simulation_->advance(steps);
      domain_->executor().synchronize();
      seconds += batch.seconds();
      if (!more) {
        break;
      }
      steps = static_cast<int>(
          std::clamp(steps * seconds_between_looks / batch.seconds(), 1.0, std::min(4.0 * steps, 1e6)));
      bool stops = team_->leads() && report_progress();
      bool is_due = since_saved.seconds() > folder_->options().checkpoint_seconds;
      team_->share(steps, stops, is_due);
      if (stops || is_due) {
        save(false);
        since_saved.lap();
      }
      if (stops) {
        throw Cancelled();
      }
    }
    save(true);
    simulation_->finish();
    return seconds;
  }

 private:
  /// True if a stop was requested.
  bool report_progress() const {
    try {
      const double end = simulation_->end();
      team_->context().checkpoint("stepping", std::isfinite(end) ? simulation_->time() / end : 0);
      return false;
    } catch (const Cancelled&) {
      return true;
    }
  }

  void save(bool is_finished) const {
    if (!saves_) {
      return;
    }
    Archive archive;
    folder_->carry(archive);
    simulation_->carry(archive);
    folder_->save_checkpoint(identity_, is_finished, std::min(simulation_->time(), simulation_->end()),
                             std::move(archive.parts()));
  }

  const Domain* domain_;
  const Team* team_;
  Folder* folder_;
  Simulation* simulation_;
  io::RunIdentity identity_;
  bool saves_;
};

}  // namespace

RunReport simulate(const Domain& domain, Folder& folder, Simulation& simulation,
                   const std::function<Message()>& problem) {
  Loop loop(domain, folder, simulation,
            domain.team().leads() && folder.is_wanted() ? kernel::digest_of(problem()) : 0);
  loop.begin();
  const std::int64_t before = simulation.steps();
  const double seconds = loop.run();
  return {.device = domain.executor().device(),
          .steps = simulation.steps(),
          .time = simulation.time(),
          .updates_per_second = static_cast<double>(domain.shape().count()) *
                                static_cast<double>(simulation.steps() - before) / seconds};
}

Cell worst_cell(const Cell& cells, const std::vector<double>& values) {
  const Box box{{}, cells};
  std::array<std::int64_t, 3> sums{};
  std::int64_t lost = 0;
  std::int64_t greatest = 0;
  for (std::int64_t number = 0; number < std::ssize(values); ++number) {
    greatest = std::abs(values[number]) > std::abs(values[greatest]) ? number : greatest;
    if (!std::isfinite(values[number])) {
      ++lost;
      std::ranges::transform(sums, box.cell(number), sums.begin(), std::plus());
    }
  }
  return lost == 0 ? box.cell(greatest)
                   : Cell{static_cast<int>(sums[0] / lost), static_cast<int>(sums[1] / lost),
                          static_cast<int>(sums[2] / lost)};
}

}  // namespace headrace::flow
