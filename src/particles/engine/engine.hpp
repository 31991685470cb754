#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "particles/engine/rigging.hpp"
#include "particles/engine/territory.hpp"

namespace headrace::particles {

struct EngineOptions {
  Precision precision;
  std::optional<double> skin;
  Constraints constraints;
  double pme_tolerance;
};

/// All that the next steps depend on, in the system's order of atoms. Its members are a part of the
/// checkpoint's format.
struct Snapshot {
  Vector stretch{1, 1, 1};  ///< Of the system's cell.
  std::vector<Vector> positions{};
  std::vector<Vector> velocities{};
  /// The same from when the lists were made. Without any, they are made now.
  Vector reference_stretch{1, 1, 1};
  std::vector<Vector> reference{};

  HEADRACE_FIELDS(stretch, positions, velocities, reference_stretch, reference)
};

/// Thrown on rank 0, for the job to word.
struct Mishap {
  Fault kind;
  std::int64_t moves_ago;  ///< Before the last that was queued.
  int atom;
  int other;

  /// Such as `atom 3 and atom 7 overlap`.
  std::string describe(const System& system) const;
};

/// A system on its devices. All ranks make the same calls. `compute` and `move` only queue their work.
class Engine {
 public:
  Engine(const RankTeam& team, Executor& executor, const System& system, const EngineOptions& options);

  Executor& executor() const { return *executor_; }
  const Rigging& rigging() const { return rigging_; }
  const Cell& cell() const { return cell_; }
  std::vector<Term> terms_of(const Totals& totals) const;

  void load(const Snapshot& snapshot);
  void set_velocities(const std::vector<Vector>& velocities);
  /// These four have their results on rank 0.
  Snapshot save() const;
  std::vector<Vector> positions() const { return collect(atoms_.positions.data()); }
  std::vector<Vector> velocities() const { return collect(atoms_.velocities.data()); }
  std::vector<Vector> forces();

  /// No flags for none.
  void restrain(const std::vector<std::uint8_t>& is_held, double stiffness);

  void compute(bool measures, const Vector& drive = {});
  /// It measures, and copes with the forces of atoms that clash.
  void compute_any();
  void look(const Look& look);
  /// Brings the velocities level with the positions, and takes out what the constraints forbid.
  void adopt(double kick);
  void add_heat_current(double kick);
  /// What has been measured since the last call, over all ranks. `largest_force` is that of a look for the
  /// minimiser.
  Totals totals();
  double largest_force() const { return largest_force_; }

  void move(const Move& move);
  /// Waits for the moves, and renews the lists if one needed that. Returns how many later ones were not made.
  std::int64_t catch_up();
  /// A guess at how many can be queued before the lists need renewing.
  std::int64_t moves_to_queue() const;

 private:
  Forces force_sums();
  Tally tally();
  Movers movers();
  Pass pass();
  Status agreed_status();
  void check(const Status& status) const;
  void reset_status();
  void build_lists();
  std::vector<Vector> collect(const Vector* values) const;
  void spread(const std::vector<Vector>& by_id, Vector* values) const;

  const RankTeam* team_;
  Executor* executor_;
  const System* system_;
  Rigging rigging_;
  std::unique_ptr<Field> field_;
  Needs needs_;
  std::optional<Lists> lists_;
  Territory territory_;
  Atoms atoms_;
  Buffer<Group> groups_;
  Buffer<Status> status_;
  Buffer<std::int64_t> tallies_;
  Buffer<Vector> anchors_;
  Buffer<std::uint8_t> is_held_;
  double stiffness_ = 0;

  Cell cell_;
  Vector stretch_{1, 1, 1};
  Vector reference_stretch_{1, 1, 1};
  bool is_shared_;
  bool has_forces_ = false;
  double force_scale_ = Forces::finest_scale;
  double largest_force_ = 0;
  std::int64_t moves_ = 0;
  std::int64_t built_at_ = 0;
  std::int64_t last_interval_ = 0;
};

/// A job's rough time for so many evaluations of the forces.
Cost cost_of(const System& system, double evaluations);

}  // namespace headrace::particles
