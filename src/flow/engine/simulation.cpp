#include "flow/engine/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "headrace/core/features.hpp"
#include "headrace/core/stopwatch.hpp"
#include "headrace/io/checkpoint.hpp"

namespace headrace::flow {
namespace {

constexpr io::CheckpointFormat format{.module = "flow", .version = 1};

/// Its members, and the parts that each solver carries, are a file format. To change one, raise the version
/// and go on reading the old.
struct Checkpoint {
  std::uint64_t digest = 0;
  std::string device{};
  bool is_finished = false;
  double time = 0;
  std::vector<std::string> parts{};

  HEADRACE_FIELDS(digest, device, is_finished, time, parts)
};

class Loop {
 public:
  Loop(const Domain& domain, Folder& folder, Simulation& simulation, std::uint64_t digest)
      : domain_(&domain),
        team_(&domain.team()),
        folder_(&folder),
        simulation_(&simulation),
        path_(folder.options().folder / "checkpoint"),
        digest_(digest),
        saves_(folder.is_wanted() && folder.options().checkpoint_seconds > 0) {
    team_->share(saves_);
  }

  void begin() {
    bool resumes = folder_->options().resume;
    Checkpoint earlier = team_->leads() && folder_->is_wanted() ? read_earlier(resumes) : Checkpoint();
    team_->share(resumes, earlier.parts);
    if (resumes) {
      Archive archive(std::move(earlier.parts));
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
  std::string device_name() const {
    return domain_->executor().on_gpu() ? "a GPU" : "the CPU with " + features().vector_target;
  }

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

  Checkpoint read() const {
    Checkpoint found;
    io::unseal(format, io::read_checkpoint(path_), path_.string(),
               [&](std::string_view body) { kernel::from_bytes(body, found); });
    return found;
  }

  /// A new run replaces a finished one, or one of another problem.
  void make_way() const {
    Checkpoint found;
    try {
      found = read();
    } catch (const InputError&) {
      return;
    }
    if (found.digest == digest_ && !found.is_finished) {
      throw InputError(
          fmt::format("{} holds this run as far as {:g}: resume it, or delete that file to start again",
                      path_.string(), found.time));
    }
    std::filesystem::remove(path_);
  }

  Checkpoint read_earlier(bool resumes) const {
    if (!resumes) {
      make_way();
      return {};
    }
    Checkpoint found = read();
    if (found.digest != digest_) {
      throw InputError(fmt::format("{} is of a run with other inputs or settings; only the end may change",
                                   path_.string()));
    }
    if (found.time > simulation_->end() * (1 + 1e-9)) {
      throw InputError(fmt::format("{} has come to {:g}, which is past the end, {:g}", path_.string(),
                                   found.time, simulation_->end()));
    }
    if (found.device != device_name()) {
      folder_->warn(
          fmt::format("the run began on {} and goes on on {}, so it differs by rounding from an unbroken one",
                      found.device, device_name()));
    }
    return found;
  }

  void save(bool is_finished) const {
    if (!saves_) {
      return;
    }
    Archive archive;
    folder_->carry(archive);
    simulation_->carry(archive);
    folder_->write("checkpoint", [&](io::Output& output) {
      const Message body = kernel::to_bytes(Checkpoint{digest_, device_name(), is_finished,
                                                       std::min(simulation_->time(), simulation_->end()),
                                                       std::move(archive.parts())});
      output.write(io::seal(format, body));
    });
  }

  const Domain* domain_;
  const Team* team_;
  Folder* folder_;
  Simulation* simulation_;
  std::filesystem::path path_;
  std::uint64_t digest_;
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
