#pragma once

#include "frame/invocation.hpp"
#include "frame/usage.hpp"
#include "frame/values.hpp"
#include "headrace/particles/energy.hpp"
#include "headrace/particles/files.hpp"

namespace headrace::cli {

inline constexpr Choices<Precision, 2> particle_precisions{
    {{"mixed", Precision::mixed}, {"double", Precision::full}}};

/// Such as `2,2,1`, or one number for all.
std::array<int, 3> parse_copies(std::string_view text);
Figures figures_of(const std::vector<particles::Term>& terms);

/// What `energy` and `md` read.
class SystemFlags {
 public:
  Argument argument();
  std::vector<FlagGroup> groups(const std::string& usual_tolerance);

  std::vector<std::filesystem::path> inputs() const;
  particles::System read(Invocation& invocation);

 private:
  std::filesystem::path file_;
  particles::SystemOptions options_;
  bool wants_pme_ = false;
};

}  // namespace headrace::cli
