// The multifrontal method on a GPU, level by level from the deepest. The host sizes a level's fronts and
// lists their work. With pivoting it waits once a level, to learn which pivots were delayed.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <ranges>

#include "linalg/ldlt/fronts.hpp"
#include "linalg/ldlt/gpu_kernels.cuh"

namespace headrace::linalg {
namespace {

/// Gives each front its part of one array.
template <Real T, class Element, class Size>
void deal_out(View<Front<T>> fronts, Element* Front<T>::* member, Element* array, const Size& size_of) {
  for (Front<T>& front : fronts) {
    front.*member = array;
    array += size_of(front);
  }
}

template <Real T, class Size>
Offset total_size(View<Front<T>> fronts, const Size& size_of) {
  return std::transform_reduce(fronts.begin(), fronts.end(), Offset{0}, std::plus(), size_of);
}

/// Threads for a block that works on one of these fronts.
template <Real T>
int threads_for(View<Front<T>> fronts) {
  const int largest = std::ranges::max(fronts, {}, &Front<T>::size).size;
  return std::clamp(static_cast<int>(std::bit_ceil(static_cast<unsigned>(largest))) / 2, warp_size,
                    most_pivot_threads);
}

template <Real T>
class GpuFactors : public Factors<T> {
 public:
  GpuFactors(GpuExecutor& gpu, const FrontJob<T>& job)
      : gpu_(&gpu),
        job_(job),
        fronts_(job.tree->nodes.size()),
        on_gpu_(gpu, std::ssize(fronts_)),
        failed_(gpu) {}

  /// False if the matrix was to be definite and is not.
  bool factor() {
    const int levels = job_.tree->levels();
    reserve_rests();
    for (int level = levels - 1; level >= 0; --level) {
      job_.context->checkpoint("factoring", 1 - static_cast<double>(level + 1) / levels);
      const Buffer<T> scaled = lay_out(level);
      assemble(level);
      job_.definite ? eliminate_definite(level) : eliminate_with_pivoting(level);
      std::vector<Update<T>> updates;
      for (const Front<T>& front : fronts_of(level)) {
        updates.push_back(as_update(update_of_rest(front)));
      }
      Updates<T>(*gpu_, updates).run();
    }
    rests_ = {};
    if (job_.definite) {
      kernel::launch(*gpu_, determinant_kernel<T>, a_warp_each(on_gpu_.size(), front_threads),
                     on_gpu_.view());
      gpu_->wait([&] { gpu_->cancellation().throw_if_requested(); });
      fronts_ = on_gpu_.download();
    }
    for (const Front<T>& front : fronts_) {
      this->totals.add(front);
    }
    return failed_.download() < 0;
  }

  void solve(T* x) override {
    if (systems_.empty()) {
      prepare_solves();
    }
    const int levels = job_.tree->levels();
    for (int level = levels - 1; level >= 0; --level) {
      kernel::launch(*gpu_, gather_kernel<T>, shapes_[level], view_of_level(level), x, vectors_.data());
      systems_[level].solve_forward();
    }
    for (int level = 0; level < levels; ++level) {
      kernel::launch(*gpu_, fetch_kernel<T>, shapes_[level], view_of_level(level), vectors_.data());
      systems_[level].solve_backward();
    }
    kernel::launch(*gpu_, deliver_kernel<T>, {on_gpu_.size(), front_threads}, view_of_level(0),
                   vectors_.data(), x);
  }

 private:
  Index first_of(int level) const { return job_.tree->level_starts[level]; }
  View<Front<T>> fronts_of(int level) {
    return view_of(fronts_).subview(first_of(level), first_of(level + 1) - first_of(level));
  }
  Level<T> view_of_level(int level) { return {job_.view, on_gpu_.data(), first_of(level)}; }

  /// Two levels' squares are needed at a time, and delays do not change their sizes.
  void reserve_rests() {
    std::array<Offset, 2> most{};
    for (int level = 0; level < job_.tree->levels(); ++level) {
      Offset size = 0;
      for (Index number = first_of(level); number < first_of(level + 1); ++number) {
        size += Offset{job_.tree->nodes[number].boundary} * job_.tree->nodes[number].boundary;
      }
      most[level % 2] = std::max(most[level % 2], size);
    }
    rests_ = {Buffer<T>(*gpu_, most[0]), Buffer<T>(*gpu_, most[1])};
  }

  /// Returns the memory that is needed only while the level is factored.
  Buffer<T> lay_out(int level) {
    const View<Front<T>> fronts = fronts_of(level);
    for (Index number = first_of(level); number < first_of(level + 1); ++number) {
      Front<T>& front = fronts_[number];
      size_front(job_.tree->nodes[number], fronts_.data(), front);
      front.vector_at = std::exchange(elements_, elements_ + front.size);
      front.pivots.eliminated = front.pivots.positive = job_.definite ? front.candidates : 0;
    }
    const auto allocate = [&]<class Element>(Element* Front<T>::* member, const auto& size_of) {
      Buffer<Element> array(*gpu_, total_size(fronts, size_of));
      deal_out(fronts, member, array.data(), size_of);
      return array;
    };
    kept_.push_back(allocate(&Front<T>::panel, [](const Front<T>& front) { return front.panel_size(); }));
    deal_out(fronts, &Front<T>::rest, rests_[level % 2].data(),
             [](const Front<T>& front) { return front.rest_size(); });
    Buffer<T> scaled;
    Index end = first_of(level + 1);
    if (!job_.definite) {
      const auto two_each = [](const Front<T>& front) { return 2 * Offset{front.candidates}; };
      kept_.push_back(allocate(&Front<T>::inverse, two_each));
      labels_.push_back(allocate(&Front<T>::labels, two_each));
      scaled =
          allocate(&Front<T>::scaled, [](const Front<T>& front) { return front.panel_size() + front.size; });
      // The children have learnt where their delayed pivots go.
      end = first_of(std::min(level + 2, job_.tree->levels()));
    }
    gpu_->upload(on_gpu_.data() + first_of(level), fronts.data(), sizeof(Front<T>) * (end - first_of(level)));
    return scaled;
  }

  void assemble(int level) {
    std::int64_t blocks = 0;
    const Buffer<std::int64_t> first_blocks = first_blocks_of(
        *gpu_, fronts_of(level), blocks,
        [](const Front<T>& front) { return ceil_div(front.size, front_threads / warp_size); });
    kernel::launch(*gpu_, assemble_kernel<T>, {blocks, front_threads}, view_of_level(level),
                   first_blocks.view(), job_.values);
  }

  void eliminate_definite(int level) {
    std::vector<Block<T>> panels;
    for (const Front<T>& front : fronts_of(level)) {
      panels.push_back(front.panel_block());
    }
    factor_trapezoids(*gpu_, std::move(panels), job_.tiny, failed_);
  }

  void eliminate_with_pivoting(int level) {
    const View<Front<T>> fronts = fronts_of(level);
    const int threads = threads_for(fronts);
    std::vector<Index> unfinished(fronts.size());
    std::iota(unfinished.begin(), unfinished.end(), first_of(level));
    for (int surely_done = 0; !unfinished.empty();) {
      gpu_->cancellation().throw_if_requested();
      // The largest that the step's updates can be. The kernel puts in what they are.
      std::vector<Update<T>> bounds;
      bounds.reserve(unfinished.size());
      for (const Index number : unfinished) {
        bounds.push_back({.trapezoid = fronts_[number].panel_block().from(surely_done)});
      }
      Updates<T> updates(*gpu_, bounds);
      const Buffer<Index> listed(*gpu_, view_of(unfinished));
      kernel::launch(*gpu_, pivot_kernel<T>, {listed.size(), threads, warp_size * sizeof(Largest<T>)},
                     on_gpu_.data(), listed.data(), job_.tiny, updates.on_gpu());
      updates.run();
      surely_done += step_pivots - 1;
      std::erase_if(unfinished, [&](Index number) { return fronts_[number].candidates <= surely_done; });
    }
    gpu_->download(fronts.data(), on_gpu_.data() + first_of(level), bytes_of(fronts).size());
  }

  void prepare_solves() {
    vectors_ = Buffer<T>(*gpu_, elements_);
    for (int level = 0; level < job_.tree->levels(); ++level) {
      std::vector<TriangularSystem<T>> systems;
      for (const Front<T>& front : fronts_of(level)) {
        systems.push_back({front.factor(), vectors_.data() + front.vector_at});
      }
      systems_.emplace_back(*gpu_, systems);
      shapes_.push_back({std::ssize(systems), threads_for(fronts_of(level))});
    }
  }

  GpuExecutor* gpu_;
  FrontJob<T> job_;
  std::vector<Front<T>> fronts_;
  Buffer<Front<T>> on_gpu_;
  FailedPivot failed_;
  std::array<Buffer<T>, 2> rests_;
  std::vector<Buffer<T>> kept_;
  std::vector<Buffer<Index>> labels_;
  Offset elements_ = 0;
  Buffer<T> vectors_;
  std::vector<TriangularSystems<T>> systems_;
  std::vector<kernel::LaunchShape> shapes_;
};

}  // namespace

template <Real T>
std::unique_ptr<Factors<T>> factor_fronts(GpuExecutor& gpu, const FrontJob<T>& job) {
  auto factors = std::make_unique<GpuFactors<T>>(gpu, job);
  return factors->factor() ? std::move(factors) : nullptr;
}

template std::unique_ptr<Factors<float>> factor_fronts(GpuExecutor&, const FrontJob<float>&);
template std::unique_ptr<Factors<double>> factor_fronts(GpuExecutor&, const FrontJob<double>&);

}  // namespace headrace::linalg
