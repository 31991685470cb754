#include "linalg/order/fill_reducing.hpp"

#include <amd.h>
#include <metis.h>

#include <array>
#include <csignal>
#include <mutex>
#include <numeric>

#include "headrace/core/error.hpp"
#include "headrace/core/integers.hpp"

namespace headrace::linalg {
namespace {

/// Without the diagonal, and in a library's own integers.
template <class Integer>
struct Adjacency {
  explicit Adjacency(const Pattern& graph) : offsets{0} {
    narrow<Integer>(graph.entries(), "the number of entries for this ordering");
    offsets.reserve(graph.rows + 1);
    neighbours.reserve(graph.entries());
    for (std::int64_t row = 0; row < graph.rows; ++row) {
      for (Offset entry = graph.offsets[row]; entry < graph.offsets[row + 1]; ++entry) {
        if (graph.indices[entry] != row) {
          neighbours.push_back(graph.indices[entry]);
        }
      }
      offsets.push_back(static_cast<Integer>(neighbours.size()));
    }
  }

  std::vector<Integer> offsets;
  std::vector<Integer> neighbours;
};

std::vector<Index> natural_order(std::int64_t rows) {
  std::vector<Index> order(rows);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// METIS sets handlers for two signals, and puts the old ones back without their flags.
class KeptHandlers {
 public:
  KeptHandlers() {
    sigaction(SIGABRT, nullptr, &abort_);
    sigaction(SIGTERM, nullptr, &terminate_);
  }
  KeptHandlers(const KeptHandlers&) = delete;
  KeptHandlers& operator=(const KeptHandlers&) = delete;
  ~KeptHandlers() {
    sigaction(SIGABRT, &abort_, nullptr);
    sigaction(SIGTERM, &terminate_, nullptr);
  }

 private:
  struct sigaction abort_{};
  struct sigaction terminate_{};
};

}  // namespace

std::vector<Index> minimum_degree_order(const Pattern& graph) {
  const Adjacency<SuiteSparse_long> adjacency(graph);
  if (adjacency.neighbours.empty()) {
    return natural_order(graph.rows);
  }
  std::vector<SuiteSparse_long> order(graph.rows);
  if (amd_l_order(graph.rows, adjacency.offsets.data(), adjacency.neighbours.data(), order.data(), nullptr,
                  nullptr) < AMD_OK) {
    throw MemoryError("out of memory for the AMD ordering");
  }
  return {order.begin(), order.end()};
}

std::vector<Index> nested_dissection_order(const Pattern& graph) {
  Adjacency<idx_t> adjacency(graph);
  if (adjacency.neighbours.empty()) {
    return natural_order(graph.rows);
  }
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  auto rows = static_cast<idx_t>(graph.rows);
  std::vector<idx_t> order(graph.rows);
  std::vector<idx_t> places(graph.rows);

  // It seeds and draws on the C library's one generator, so two calls at once would change each other's
  // result.
  static std::mutex generator;
  const std::scoped_lock lock(generator);
  const KeptHandlers handlers;
  if (METIS_NodeND(&rows, adjacency.offsets.data(), adjacency.neighbours.data(), nullptr, options.data(),
                   order.data(), places.data()) != METIS_OK) {
    throw MemoryError("out of memory for the METIS ordering");
  }
  return {order.begin(), order.end()};
}

}  // namespace headrace::linalg
