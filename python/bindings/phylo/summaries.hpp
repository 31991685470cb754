#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <string>

#include "frame/keywords.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/io/output.hpp"
#include "headrace/phylo/sump.hpp"
#include "headrace/phylo/sumt.hpp"

namespace headrace::python {

nb::dict to_dict(const phylo::Sump& summary);
nb::dict to_dict(const phylo::Sumt& summary);

/// Empty for None.
std::string path_if_given(const Keywords& keywords, const char* name);

/// The file of `plot`, if it names one. It is opened before the work, so that a bad name is found at once.
class Picture {
 public:
  explicit Picture(const std::string& path);

  template <class Draw>
  void save(const Draw& draw) {
    if (output_) {
      output_->write(io::render(draw(), format_));
      output_->commit();
    }
  }

 private:
  io::ImageFormat format_{};
  std::optional<io::Output> output_;
};

void bind_summaries(nb::module_& module);

}  // namespace headrace::python
