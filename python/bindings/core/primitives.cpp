#include <nanobind/nanobind.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <variant>

#include "core/core.hpp"
#include "frame/keywords.hpp"
#include "frame/transfers.hpp"
#include "headrace/core/compact.hpp"
#include "headrace/core/reduce.hpp"
#include "headrace/core/scan.hpp"
#include "headrace/core/sort.hpp"
#include "headrace/core/top_k.hpp"

namespace headrace::python {
namespace {

/// Calls `job` with the `std::type_identity` of the array's type.
template <class Job>
void with_number_type(const Array& array, Job job) {
#define HEADRACE_TRY_NUMBER(T)           \
  if (array.holds<T>()) {                \
    return job(std::type_identity<T>()); \
  }
  HEADRACE_FOR_EACH_NUMBER(HEADRACE_TRY_NUMBER)
#undef HEADRACE_TRY_NUMBER
  throw InputError("the job cannot take an array of " + array.dtype());
}

double seconds_to_stream(const Array& array) {
  return 1e-9 * static_cast<double>(array.bytes().size());
}

double seconds_to_sort(const Array& array) {
  return 100e-9 * static_cast<double>(array.extent(0));
}

std::size_t row_bytes(const Array& array) {
  return array.extent(0) == 0 ? 1 : static_cast<std::size_t>(array.bytes().size() / array.extent(0));
}

Operation operation_of(const Keywords& keywords) {
  return keywords.choice<Operation>(
      "operation", {{"sum", Operation::sum}, {"min", Operation::min}, {"max", Operation::max}});
}

Order order_of(const Keywords& keywords) {
  return keywords.choice<Order>("order",
                                {{"ascending", Order::ascending}, {"descending", Order::descending}});
}

/// Runs `job(type, executor, transfers, options)` for one of the sorts.
template <class Job>
void run_sort(Session& session, const Array& keys, const Array* segments, const Keywords& keywords,
              double seconds_to_move, Job job) {
  SortOptions options{
      .order = order_of(keywords),
      .algorithm = keywords.choice<SortAlgorithm>("algorithm", {{"auto", SortAlgorithm::automatic},
                                                                {"radix", SortAlgorithm::radix},
                                                                {"quick", SortAlgorithm::quick}})};
  const double seconds =
      seconds_to_sort(keys) + seconds_to_move + (segments != nullptr ? seconds_to_stream(*segments) : 0);
  run_on_arrays(session, seconds, [&](Executor& executor, Transfers& transfers) {
    if (segments != nullptr) {
      options.segments = transfers.input<std::int64_t>(*segments);
    }
    with_number_type(keys, [&](auto type) { job(type, executor, transfers, options); });
  });
}

nb::object reduce_array(Session& session, const Array& values, nb::dict keywords) {
  const Operation operation = operation_of(Keywords(std::move(keywords)));
  std::variant<std::int64_t, std::uint64_t, double> result;
  run_on_arrays(session, seconds_to_stream(values), [&](Executor& executor, Transfers& transfers) {
    with_number_type(values, [&]<class T>(std::type_identity<T>) {
      result = reduce(executor, transfers.input<T>(values), operation);
    });
  });
  return std::visit([](auto number) { return nb::cast(number); }, result);
}

void scan_array(Session& session, const Array& values, const Array& results, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  const ScanOptions options{.operation = operation_of(keywords), .exclusive = keywords.flag("exclusive")};
  run_on_arrays(session, seconds_to_stream(results), [&](Executor& executor, Transfers& transfers) {
    with_number_type(values, [&]<class T>(std::type_identity<T>) {
      if (results.holds<T>()) {
        scan<T>(executor, transfers.input<T>(values), transfers.output<T>(results), options);
      } else {
        scan<T>(executor, transfers.input<T>(values), transfers.output<Wide<T>>(results), options);
      }
    });
  });
}

std::int64_t count_array(Session& session, const Array& flags) {
  std::int64_t count = 0;
  run_on_arrays(session, seconds_to_stream(flags), [&](Executor& executor, Transfers& transfers) {
    count = count_flags(executor, transfers.input<std::uint8_t>(flags));
  });
  return count;
}

void compact_array(Session& session, const Array& values, const Array& flags, const Array& kept) {
  if (kept.bytes().empty()) {
    return;
  }
  run_on_arrays(session, seconds_to_stream(values), [&](Executor& executor, Transfers& transfers) {
    compact_bytes(executor, transfers.input<std::byte>(values), row_bytes(values),
                  transfers.input<std::uint8_t>(flags), transfers.output<std::byte>(kept));
  });
}

void compact_array_indices(Session& session, const Array& flags, const Array& kept) {
  run_on_arrays(session, seconds_to_stream(flags) + seconds_to_stream(kept),
                [&](Executor& executor, Transfers& transfers) {
                  compact_indices(executor, transfers.input<std::uint8_t>(flags),
                                  transfers.output<std::int64_t>(kept));
                });
}

void sort_array(Session& session, const Array& keys, const Array& sorted, const Array* segments,
                nb::dict keywords) {
  run_sort(session, keys, segments, Keywords(std::move(keywords)), 0,
           [&]<class T>(std::type_identity<T>, Executor& executor, Transfers& transfers,
                        const SortOptions& options) {
             sort<T>(executor, transfers.input<T>(keys), transfers.output<T>(sorted), options);
           });
}

void sort_array_pairs(Session& session, const Array& keys, const Array& values, const Array& sorted_keys,
                      const Array& sorted_values, const Array* segments, nb::dict keywords) {
  run_sort(session, keys, segments, Keywords(std::move(keywords)), seconds_to_stream(values),
           [&]<class T>(std::type_identity<T>, Executor& executor, Transfers& transfers,
                        const SortOptions& options) {
             if (values.bytes().empty()) {
               sort<T>(executor, transfers.input<T>(keys), transfers.output<T>(sorted_keys), options);
               return;
             }
             sort_pairs_bytes<T>(executor, transfers.input<T>(keys), transfers.input<std::byte>(values),
                                 row_bytes(values), transfers.output<T>(sorted_keys),
                                 transfers.output<std::byte>(sorted_values), options);
           });
}

void argsort_array(Session& session, const Array& keys, const Array& indices, const Array* segments,
                   nb::dict keywords) {
  run_sort(session, keys, segments, Keywords(std::move(keywords)), 0,
           [&]<class T>(std::type_identity<T>, Executor& executor, Transfers& transfers,
                        const SortOptions& options) {
             argsort<T>(executor, transfers.input<T>(keys), transfers.output<std::int64_t>(indices), options);
           });
}

void top_k_of_array(Session& session, const Array& values, const Array& best, const Array& indices,
                    nb::dict keywords) {
  constexpr double passes = 4;
  const Order order = order_of(Keywords(std::move(keywords)));
  run_on_arrays(session, passes * seconds_to_stream(values) + seconds_to_sort(best),
                [&](Executor& executor, Transfers& transfers) {
                  with_number_type(values, [&]<class T>(std::type_identity<T>) {
                    top_k<T>(executor, transfers.input<T>(values), transfers.output<T>(best),
                             transfers.output<std::int64_t>(indices), order);
                  });
                });
}

}  // namespace

void bind_primitives(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("reduce", reduce_array, "session"_a, "values"_a, "keywords"_a);
  module.def("scan", scan_array, "session"_a, "values"_a, "results"_a, "keywords"_a);
  module.def("count_flags", count_array, "session"_a, "flags"_a);
  module.def("compact", compact_array, "session"_a, "values"_a, "flags"_a, "kept"_a);
  module.def("compact_indices", compact_array_indices, "session"_a, "flags"_a, "kept"_a);
  module.def("sort", sort_array, "session"_a, "keys"_a, "sorted_keys"_a, "segments"_a.none(), "keywords"_a);
  module.def("sort_pairs", sort_array_pairs, "session"_a, "keys"_a, "values"_a, "sorted_keys"_a,
             "sorted_values"_a, "segments"_a.none(), "keywords"_a);
  module.def("argsort", argsort_array, "session"_a, "keys"_a, "indices"_a, "segments"_a.none(), "keywords"_a);
  module.def("top_k", top_k_of_array, "session"_a, "values"_a, "best"_a, "indices"_a, "keywords"_a);
}

}  // namespace headrace::python
