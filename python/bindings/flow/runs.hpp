// What the bindings of the flows share.
#pragma once

#include <optional>

#include "frame/simulation.hpp"
#include "headrace/core/precision.hpp"
#include "headrace/flow/run.hpp"

namespace headrace::python {

class FlowRun : public Simulation {
 public:
  explicit FlowRun(const Keywords& keywords) : Simulation(keywords, "headrace.flow") {
    if (keywords.has("precision")) {
      precision_ = keywords.choice<Precision>("precision",
                                              {{"single", Precision::mixed}, {"double", Precision::full}});
    }
  }

  std::optional<Precision> precision() const { return precision_; }

 private:
  std::optional<Precision> precision_;
};

void bind_shallow(nb::module_& module);

}  // namespace headrace::python
