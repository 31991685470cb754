// What the bindings of simulations share.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <string>
#include <vector>

#include "frame/keywords.hpp"
#include "frame/session.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/io/run_options.hpp"
#include "headrace/io/table.hpp"

namespace headrace::python {

/// A run's `output`, `resume`, `checkpoint_every` and `plot`, and its warnings.
class Simulation {
 public:
  /// `module` has the BlowUpError that a run without a result raises.
  Simulation(const Keywords& keywords, const char* module);

  std::vector<std::string>& notes() { return notes_; }
  io::RunOptions options();

  /// `draw` is called after the job, if a plot is wanted.
  void run(Session& session, const std::function<void(Context&)>& job,
           const std::function<io::Figure(CpuExecutor&)>& draw) const;

  /// The members that all results have.
  template <class Report>
  nb::dict figures(const Report& report) const {
    return figures(report.steps, report.time, report.device);
  }

 private:
  nb::dict figures(std::int64_t steps, double time, Device device) const;

  const char* module_;
  io::RunOptions options_;
  std::string plot_;
  std::vector<std::string> notes_;
};

/// From names to arrays.
nb::dict to_columns(const io::Table& table);

}  // namespace headrace::python
