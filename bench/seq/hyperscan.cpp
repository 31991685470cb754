#include "seq/hyperscan.hpp"

#ifdef HEADRACE_WITH_HYPERSCAN
#include <hs/hs.h>
#endif

#include <memory>
#include <numeric>
#include <stdexcept>

#include "headrace/core/integers.hpp"

namespace headrace::bench {

#ifdef HEADRACE_WITH_HYPERSCAN
namespace {

void check(hs_error_t status) {
  if (status != HS_SUCCESS) {
    throw std::runtime_error("Hyperscan failed with status " + std::to_string(status));
  }
}

// With no platform named, it is tuned for this CPU.
std::shared_ptr<hs_database_t> compile(const std::vector<std::string>& patterns) {
  std::vector<const char*> literals;
  std::vector<std::size_t> lengths;
  for (const std::string& pattern : patterns) {
    literals.push_back(pattern.data());
    lengths.push_back(pattern.size());
  }
  const std::vector<unsigned> flags(patterns.size());
  std::vector<unsigned> numbers(patterns.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  hs_database_t* database = nullptr;
  hs_compile_error_t* error = nullptr;
  const hs_error_t status =
      hs_compile_lit_multi(literals.data(), flags.data(), numbers.data(), lengths.data(),
                           narrow<unsigned>(patterns.size()), HS_MODE_BLOCK, nullptr, &database, &error);
  hs_free_compile_error(error);
  check(status);
  return {database, hs_free_database};
}

int count_one(unsigned /*pattern*/, unsigned long long /*start*/, unsigned long long /*end*/,
              unsigned /*flags*/, void* count) {
  ++*static_cast<std::int64_t*>(count);
  return 0;
}

}  // namespace

std::function<std::int64_t(std::string_view)> hyperscan_counter(const std::vector<std::string>& patterns) {
  const std::shared_ptr<hs_database_t> database = compile(patterns);
  hs_scratch_t* space = nullptr;
  check(hs_alloc_scratch(database.get(), &space));
  const std::shared_ptr<hs_scratch_t> scratch(space, hs_free_scratch);
  return [database, scratch](std::string_view text) {
    std::int64_t count = 0;
    check(hs_scan(database.get(), std::to_address(text.begin()), narrow<unsigned>(text.size()), 0,
                  scratch.get(), count_one, &count));
    return count;
  };
}
#else
std::function<std::int64_t(std::string_view)> hyperscan_counter(
    const std::vector<std::string>& /*patterns*/) {
  return {};
}
#endif

}  // namespace headrace::bench
