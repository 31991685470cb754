// The loop that all solvers share: progress, requests to stop, checkpoints and resuming.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "flow/engine/archive.hpp"
#include "flow/engine/folder.hpp"

namespace headrace::flow {

/// One rank's part of a run. Its results must not depend on how its steps are grouped into calls, and its
/// state before `finish` must be one that a longer run also passes through.
class Simulation {
 public:
  Simulation() = default;
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  virtual ~Simulation() = default;

  /// Sets the first state, and records it.
  virtual void start() = 0;
  /// Either this or `start` comes first.
  virtual void carry(Archive& archive) = 0;
  /// Takes about so many steps. False if no whole step is left.
  virtual bool advance(int steps) = 0;
  /// Takes the shorter step that is left, if any.
  virtual void finish() {}

  virtual std::int64_t steps() const = 0;
  virtual double time() const = 0;
  virtual double end() const = 0;
};

/// `problem` gives the bytes of all that a resumed run must share with the first.
RunReport simulate(const Domain& domain, Folder& folder, Simulation& simulation,
                   const std::function<Message()>& problem);

/// For a BlowUp's message: the middle of the cells that are not finite, or else the greatest in magnitude.
Cell worst_cell(const Cell& cells, const std::vector<double>& values);

}  // namespace headrace::flow
