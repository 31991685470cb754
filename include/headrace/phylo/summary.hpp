// What `sump` and `sumt` share.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace headrace::phylo {

/// How many of a run's first samples are left out.
struct BurnIn {
  double fraction = 0.25;
  std::optional<std::int64_t> samples{};  ///< It takes the place of the fraction.

  std::int64_t of(std::int64_t all) const {
    return samples.value_or(static_cast<std::int64_t>(fraction * static_cast<double>(all)));
  }
};

/// Of the samples of all runs together.
struct Distribution {
  double mean = 0;
  double variance = 0;
  double median = 0;
  double lower = 0;  ///< These two hold 95% between them.
  double upper = 0;
  std::optional<double> psrf{};  ///< The potential scale reduction factor, which needs two runs that vary.
};

/// `NAME.run1.p`, `NAME.run2.p` and so on for the ending `.p`, or `NAME.p`, or `NAME` itself if it has that
/// ending. Each may be compressed. Throws InputError if there are none.
std::vector<std::filesystem::path> sample_files(const std::filesystem::path& name, std::string_view ending);

/// How a summary's files begin: `NAME` for `NAME.run1.p`. An `output` is another name, or a folder for that
/// one.
std::filesystem::path summary_name(const std::filesystem::path& sample_file,
                                   const std::filesystem::path& output = {});

}  // namespace headrace::phylo
