// The multifrontal method on the CPU. A front's panel is assembled and factored first. Its boundary's square
// then begins as the product, which saves clearing it, and takes the children's part last.
#include <algorithm>
#include <atomic>
#include <cmath>

#include "headrace/core/buffer.hpp"
#include "linalg/dense/cpu.hpp"
#include "linalg/ldlt/fronts.hpp"
#include "linalg/ldlt/pivoting.hpp"
#include "linalg/ldlt/tree_walk.hpp"

namespace headrace::linalg {
namespace {

template <Real T>
struct OneThread {
  decltype(DenseKernels<T>::subtract_columns) subtract_columns = dense_kernels<T>().subtract_columns;

  static void meet() {}
  static bool leads() { return true; }

  template <class Body>
  static void for_rows(int begin, int end, const Body& body) {
    for (int row = begin; row < end; ++row) {
      body(row);
    }
  }

  static Largest<T> largest(const T* column, int begin, int end, int one, int other) {
    Largest<T> found{0, begin};
    for (int row = begin; row < end; ++row) {
      if (std::abs(column[row]) > found.magnitude && row != one && row != other) [[unlikely]] {
        found = {std::abs(column[row]), row};
      }
    }
    return found;
  }
};

template <Real T>
class CpuFactors : public Factors<T> {
 public:
  CpuFactors(CpuExecutor& cpu, const FrontJob<T>& job)
      : cpu_(&cpu),
        job_(job),
        walk_(cpu, *job.tree),
        fronts_(job.tree->nodes.size()),
        memory_(fronts_.size()) {}

  /// False if the matrix was to be definite and is not.
  bool factor() {
    reserve_panels();
    std::atomic<bool> sound = true;
    std::atomic<std::int64_t> done = 0;
    walk_.upward([&](Index number) {
      if (sound && !factor_front(number)) {
        sound = false;
      }
      job_.context->checkpoint("factoring", static_cast<double>(done += fronts_[number].panel_size()) /
                                                static_cast<double>(planned_at_.back() + 1));
    });
    Offset elements = 0;
    for (Front<T>& front : fronts_) {
      front.vector_at = std::exchange(elements, elements + front.size);
      this->totals.add(front);
    }
    vectors_ = Buffer<T>(*cpu_, elements);
    return sound;
  }

  void solve(T* x) override {
    walk_.upward([&](Index number) { go_forward(number, x); });
    walk_.downward([&](Index number) { go_backward(number, x); });
  }

 private:
  /// What a front holds beyond its planned panel.
  struct FrontMemory {
    Buffer<T> grown_panel;
    Buffer<T> rest;
    Buffer<T> inverse;
    Buffer<Index> labels;
  };

  /// One array for all, which gets large pages, and is refused at once if it does not fit.
  void reserve_panels() {
    planned_at_ = {0};
    for (const Node& node : job_.tree->nodes) {
      planned_at_.push_back(planned_at_.back() + Offset{node.own} * (node.own + node.boundary));
    }
    planned_ = Buffer<T>(*cpu_, planned_at_.back());
  }

  /// Calls `body(begin, end)` on stretches of a front's columns, on several threads if it is large.
  template <class Body>
  void for_columns(const Front<T>& front, int begin, int end, const Body& body) {
    constexpr int task_elements = 1 << 16;
    cpu_->parallel_for(end - begin, task_elements / front.size, [&](std::int64_t first, std::int64_t last) {
      body(begin + static_cast<int>(first), begin + static_cast<int>(last));
    });
  }

  void add_children(Index number, int begin, int end) {
    const Node& node = job_.view.nodes[number];
    const Front<T>& front = fronts_[number];
    for (Index child = node.first_child; child < node.first_child + node.children; ++child) {
      const Front<T>& below = fronts_[child];
      const TailMap map(job_.view, child, below, front);
      for (int column = map.first_from(begin); column < map.size && map(column) < end; ++column) {
        const T* const from = below.diagonal(below.pivots.eliminated + column);
        T* const to = front.diagonal(map(column));
        int row = column;
        for (; row < map.left_over; ++row) {
          to[row - column] += from[row - column];
        }
        const int shift = map.shift - map(column);
        for (; row < map.size; ++row) {
          to[map.boundary[row - map.left_over] + shift] += from[row - column];
        }
      }
    }
  }

  void assemble_panel(Index number, int begin, int end) {
    const Front<T>& front = fronts_[number];
    const TreeView& tree = job_.view;
    for (int column = begin; column < end; ++column) {
      std::fill_n(front.diagonal(column), front.size - column, T{0});
      if (column >= front.delayed) {
        const Index own = tree.nodes[number].first + column - front.delayed;
        for (Offset entry = tree.entry_starts[own]; entry < tree.entry_starts[own + 1]; ++entry) {
          *front.panel_block().at(front.delayed + tree.entry_rows[entry], column) =
              job_.values[tree.entry_sources[entry]];
        }
      }
    }
    add_children(number, begin, end);
  }

  bool eliminate_definite(Front<T>& front) {
    if (factor_trapezoid(*cpu_, front.panel_block(), front.rest_block(), job_.tiny)) {
      return false;
    }
    front.pivots.eliminated = front.pivots.positive = front.candidates;
    for (int column = 0; column < front.candidates; ++column) {
      const double root = *front.diagonal(column);
      front.pivots.log_abs_det += 2 * std::log(root);
      front.pivots.smallest = std::min(front.pivots.smallest, root * root);
    }
    return true;
  }

  void eliminate_with_pivoting(Front<T>& front, FrontMemory& memory) {
    Buffer<T> scaled(*cpu_, front.panel_size() + front.size);
    memory.inverse = Buffer<T>(*cpu_, 2 * front.candidates);
    memory.labels = Buffer<Index>(*cpu_, 2 * front.candidates);
    front.scaled = scaled.data();
    front.inverse = memory.inverse.data();
    front.labels = memory.labels.data();
    while (!is_finished(front)) {
      const int first = front.pivots.eliminated;
      front.pivots = PivotStep(OneThread<T>(), front, job_.tiny).run();
      const FrontUpdate<T> update = update_after_step(front, first);
      subtract_product(*cpu_, update.left, update.right, update.target);
    }
    const FrontUpdate<T> update = update_of_rest(front);
    subtract_product(*cpu_, update.left, update.right, update.target, true);
  }

  bool factor_front(Index number) {
    const Node& node = job_.view.nodes[number];
    Front<T>& front = fronts_[number];
    FrontMemory& memory = memory_[number];
    size_front(node, fronts_.data(), front);
    memory.grown_panel = Buffer<T>(*cpu_, front.delayed > 0 ? front.panel_size() : 0);
    memory.rest = Buffer<T>(*cpu_, front.rest_size());
    front.panel = front.delayed > 0 ? memory.grown_panel.data() : planned_.data() + planned_at_[number];
    front.rest = memory.rest.data();

    for_columns(front, 0, front.candidates, [&](int begin, int end) { assemble_panel(number, begin, end); });
    if (!job_.definite) {
      eliminate_with_pivoting(front, memory);
    } else if (!eliminate_definite(front)) {
      return false;
    }
    for_columns(front, front.candidates, front.size,
                [&](int begin, int end) { add_children(number, begin, end); });
    for (Index child = node.first_child; child < node.first_child + node.children; ++child) {
      memory_[child].rest = {};
    }
    return true;
  }

  void go_forward(Index number, const T* x) {
    const Node& node = job_.view.nodes[number];
    const Front<T>& front = fronts_[number];
    T* const vector = vectors_.data() + front.vector_at;
    std::fill_n(vector, front.size, T{0});
    for (Index own = 0; own < node.own; ++own) {
      vector[front.place_of(front.delayed + own)] = x[node.first + own];
    }
    for (Index child = node.first_child; child < node.first_child + node.children; ++child) {
      const TailMap map(job_.view, child, fronts_[child], front);
      const T* const tail = vectors_.data() + fronts_[child].vector_at + fronts_[child].pivots.eliminated;
      for (int row = 0; row < map.size; ++row) {
        vector[front.place_of(map(row))] += tail[row];
      }
    }
    solve_forward(*cpu_, front.factor(), vector);
  }

  void go_backward(Index number, T* x) {
    const Node& node = job_.view.nodes[number];
    const Front<T>& front = fronts_[number];
    T* const vector = vectors_.data() + front.vector_at;
    for (int row = 0; row < front.pivots.eliminated && !job_.definite; ++row) {
      divide_by_pivot(front, row, vector);
    }
    if (node.parent != no_parent) {
      const Front<T>& parent = fronts_[node.parent];
      const TailMap map(job_.view, number, front, parent);
      for (int row = 0; row < map.size; ++row) {
        vector[front.pivots.eliminated + row] = vectors_.data()[parent.vector_at + parent.place_of(map(row))];
      }
    }
    solve_backward(*cpu_, front.factor(), vector);
    for (Index own = 0; own < node.own; ++own) {
      x[node.first + own] = vector[front.place_of(front.delayed + own)];
    }
  }

  CpuExecutor* cpu_;
  FrontJob<T> job_;
  TreeWalk walk_;
  std::vector<Front<T>> fronts_;
  std::vector<FrontMemory> memory_;
  std::vector<Offset> planned_at_;
  Buffer<T> planned_;
  Buffer<T> vectors_;
};

}  // namespace

template <Real T>
std::unique_ptr<Factors<T>> factor_fronts(CpuExecutor& cpu, const FrontJob<T>& job) {
  auto factors = std::make_unique<CpuFactors<T>>(cpu, job);
  return factors->factor() ? std::move(factors) : nullptr;
}

template std::unique_ptr<Factors<float>> factor_fronts(CpuExecutor&, const FrontJob<float>&);
template std::unique_ptr<Factors<double>> factor_fronts(CpuExecutor&, const FrontJob<double>&);

}  // namespace headrace::linalg
