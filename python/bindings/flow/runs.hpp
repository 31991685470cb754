// What the bindings of the flows share.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "frame/keywords.hpp"
#include "frame/session.hpp"
#include "headrace/core/precision.hpp"
#include "headrace/flow/run.hpp"
#include "headrace/io/figure.hpp"

namespace headrace::python {

/// A run's `output`, `resume`, `checkpoint_every`, `precision` and `plot`, and its warnings.
class FlowRun {
 public:
  explicit FlowRun(const Keywords& keywords);

  std::optional<Precision> precision() const { return precision_; }
  std::vector<std::string>& notes() { return notes_; }
  flow::RunOptions options();

  /// A blow-up is a BlowUpError. `draw` is called after the job, if a plot is wanted.
  void run(Session& session, const std::function<void(Context&)>& job,
           const std::function<io::Figure(CpuExecutor&)>& draw) const;
  /// The members that all results have.
  nb::dict figures(const flow::RunReport& report) const;

 private:
  flow::RunOptions options_;
  std::optional<Precision> precision_;
  std::string plot_;
  std::vector<std::string> notes_;
};

/// From names to arrays.
nb::dict to_columns(const flow::Table& table);

void bind_shallow(nb::module_& module);

}  // namespace headrace::python
