#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "cli/json.hpp"
#include "cli/shell.hpp"

namespace headrace::test {

std::string random_bases(std::size_t length, unsigned seed);

/// Its folder starts with `query.fa` and `target.fa`, which differ by two As in a run of five.
class AlignTest : public ShellTest {
 protected:
  AlignTest();

  /// Each runs `headrace seq align` and the rest of this line.
  Finished align(std::string_view line) const;
  std::string align_output(std::string_view line) const;
  Json align_json(std::string_view line) const;

  /// As `query.fa` and `target.fa`, with records named `q` and `t`.
  void write_pair(std::string_view query, std::string_view target) const;
  /// The human and orangutan mitochondria, as `query.fa` and `target.fa`.
  void copy_mitochondria() const;
  /// Random records named `r0`, `r1` and so on.
  void write_records(const std::string& name, unsigned count, std::size_t length) const;
};

}  // namespace headrace::test
