// Running a benchmark, and telling how it went.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frame/figures.hpp"
#include "harness/benchmark.hpp"

namespace headrace::bench {

struct Outcome {
  enum class Status : std::uint8_t { measured, skipped, failed };

  std::string name;
  Status status = Status::measured;
  std::string reason{};           ///< Why it was skipped or failed.
  std::vector<Figure> figures{};  ///< None after a failure: the speed of a wrong answer means nothing.
};

Outcome run(const Benchmark& benchmark, const Settings& settings);

std::string to_text(const Outcome& outcome);
cli::Figures to_figures(const Outcome& outcome);

}  // namespace headrace::bench
