#include "headrace/core/scan.hpp"

#include "core/primitives/checks.hpp"
#include "core/primitives/scan/tiles.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace {
namespace primitives {
namespace {

template <class Value, class Result>
void scan_into(Executor& executor, View<const Value> values, View<Result> results,
               const ScanOptions& options) {
  require_same_size("scan", {"values", values}, {"results", results});
  require_same_or_apart("scan", {"values", values}, {"results", results});
  if (values.empty()) {
    return;
  }
  const auto scan_with = [&]<class Op>(Op op) {
    const Scan<Value, Op> scan{
        .values = values, .results = results, .op = op, .exclusive = options.exclusive};
    kernel::dispatch(executor, [&](auto& device) { scan_tiles(device, scan); });
  };
  if (options.operation == Operation::sum) {
    scan_with(Sum<Result>{});
  } else {
    scan_with(Extreme<Result>(options.operation));
  }
}

}  // namespace
}  // namespace primitives

template <Number T>
void scan(Executor& executor, InputView<T> values, View<T> results, const ScanOptions& options) {
  primitives::scan_into(executor, values, results, options);
}

template <Number T>
  requires(sizeof(T) == 4)
void scan(Executor& executor, View<const T> values, View<Wide<T>> results, const ScanOptions& options) {
  primitives::scan_into(executor, values, results, options);
}

#define HEADRACE_INSTANTIATE(T) template void scan<T>(Executor&, InputView<T>, View<T>, const ScanOptions&);
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)
template void scan<std::int32_t>(Executor&, View<const std::int32_t>, View<std::int64_t>, const ScanOptions&);
template void scan<std::uint32_t>(Executor&, View<const std::uint32_t>, View<std::uint64_t>,
                                  const ScanOptions&);
template void scan<float>(Executor&, View<const float>, View<double>, const ScanOptions&);

}  // namespace headrace
