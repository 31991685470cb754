// What a benchmark is given: devices, data, a timer, and a place for its figures.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"

namespace headrace::bench {

/// The most that the hardware allows, in the unit of the figure that it bounds.
struct Limit {
  double value = 0;
  std::string name;  ///< What sets it, such as `bare loop`.
};

/// The same figure from another program or method.
struct Peer {
  std::string name;
  double value = 0;
  /// Taken from a record and not timed in this run, so comparable only on the hardware that its name gives.
  bool quoted = false;
};

struct Figure {
  std::string name;
  double value = 0;
  std::string unit;
  /// Set for a time or a size. Shares and ratios are then inverted, so that a higher one is always better.
  bool lower_is_better = false;
  std::optional<Limit> limit{};
  std::vector<Peer> peers{};
};

struct Settings {
  Device device{};      ///< `auto` allows both kinds.
  int threads = 0;      ///< 0: all.
  int repetitions = 0;  ///< 0: as many as each benchmark asks for.
};

struct Repetitions {
  int timed = 5;
  bool warm_up = true;  ///< One run more, before the timed ones.
};

/// Thrown by a benchmark that cannot run here. The message says why.
class Skipped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One run of one benchmark. An exception other than Skipped fails it.
class Trial {
 public:
  explicit Trial(const Settings& settings) : settings_(settings) {}

  /// A context on the CPU, with `--threads` threads unless a number is given. Skips under `--device gpu`, or
  /// if there are fewer threads than that.
  Context cpu(int threads = 0);
  /// A context whose GPU has been started. Skips under `--device cpu`, or under `auto` if no GPU can be used.
  Context gpu();

  /// The median seconds of `body`, which must wait for its device and should check its answer.
  double time(const std::function<void()>& body, Repetitions repetitions = {}) const;
  /// The median of what `sample` returns, for a benchmark that reads its own clock.
  double median(const std::function<double()>& sample, Repetitions repetitions = {}) const;

  /// The medians of two samples that are taken in turn, so that a drift in the machine's speed touches both
  /// alike.
  std::array<double, 2> medians_in_turn(const std::function<double(int which)>& sample,
                                        Repetitions repetitions = {}) const;

  void report(Figure figure) { figures_.push_back(std::move(figure)); }
  const std::vector<Figure>& figures() const { return figures_; }

 private:
  Settings settings_;
  std::vector<Figure> figures_;
};

/// Of at least one sample.
double median(std::vector<double> samples);

/// Fails the benchmark, and so the whole run, unless the answer is the right one.
void check_answer(std::string_view what, double answer, double expected);
void check_answer(std::string_view what, bool is_right);

/// A file under HEADRACE_DATA, such as `seq/mt_human.fa`. Skips if it is missing.
std::filesystem::path data_file(std::string_view name);
/// A file under HEADRACE_GENOMES, such as `H.Pylori/references/G27.fasta.gz`. Skips if it is missing.
std::filesystem::path genome_file(std::string_view name);
/// A file under HEADRACE_PROTEINS, such as `DB.fasta.gz`. Skips if it is missing.
std::filesystem::path protein_file(std::string_view name);
/// A file under HEADRACE_MESHES, such as `4elt.graph`. Skips if it is missing.
std::filesystem::path mesh_file(std::string_view name);

}  // namespace headrace::bench
