// Threads share the tables of a batch, and then its blocks of patterns.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/cpu/subnormals.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"
#include "phylo/likelihood/cpu_kernels.hpp"
#include "phylo/model/substitution.hpp"

namespace headrace::phylo {
namespace {

template <class Real>
struct PartStore {
  std::vector<std::uint8_t> codes;
  std::vector<std::uint8_t> highest_codes;
  Buffer<Real> code_states;
  std::vector<double> weights;
  std::vector<StateSet> constant_states;
  CpuPart<Real> view;
  CpuKernels<Real> kernels;
  double seconds_for_block;      ///< In one step.
  std::int64_t first_table = 0;  ///< Within a chain's memory.
  std::int64_t first_message = 0;

  PartStore(CpuExecutor& cpu, const Analysis& analysis, const Part& part)
      : weights(part.weights), constant_states(part.constant_states) {
    const int width = width_for(part.states);
    const int taxa = analysis.taxon_count();
    view = {.width = width,
            .categories = analysis.categories_of(part),
            .taxa = taxa,
            .patterns = round_up(part.patterns(), width == 20 ? 2 * most_lanes : most_lanes),
            .code_count = round_up(static_cast<int>(part.code_sets.size()), most_lanes),
            .unobservable = part.unobservable};
    kernels = cpu_kernels<Real>(width);
    seconds_for_block = seconds_for_step(analysis, part) / view.blocks();
    weights.resize(view.patterns);
    constant_states.resize(view.patterns);
    codes.resize(std::int64_t{taxa} * view.patterns);
    highest_codes.resize(std::int64_t{taxa} * view.blocks());
    for (std::int64_t taxon = 0; taxon < taxa; ++taxon) {
      std::copy_n(&part.codes[taxon * part.patterns()], part.patterns(), &codes[taxon * view.patterns]);
      for (std::int64_t block = 0; block < view.blocks(); ++block) {
        const std::int64_t first = block * block_patterns(width);
        highest_codes[block * taxa + taxon] = std::ranges::max(
            std::span(codes).subspan(taxon * view.patterns + first,
                                     std::min<std::int64_t>(block_patterns(width), view.patterns - first)));
      }
    }
    code_states = Buffer<Real>(cpu, width * view.code_count);
    code_states.fill_bytes(0);
    for (int code = 0; code < std::ssize(part.code_sets); ++code) {
      for (int state = 0; state < part.states; ++state) {
        code_states.data()[state * view.code_count + code] = part.code_sets[code] >> state & 1;
      }
    }
    view.codes = codes.data();
    view.highest_codes = highest_codes.data();
    view.code_states = code_states.data();
    view.weights = weights.data();
    view.constant_states = constant_states.data();
  }
};

template <class Real>
class CpuEngine final : public Engine {
 public:
  CpuEngine(CpuExecutor& cpu, const Analysis& analysis, int chains) : cpu_(&cpu) {
    const int taxa = analysis.taxon_count();
    parts_.reserve(analysis.parts.size());
    for (const Part& part : analysis.parts) {
      PartStore<Real>& store = parts_.emplace_back(cpu, analysis, part);
      store.first_table = chain_size_;
      chain_size_ += std::int64_t{4} * (taxa - 1) * store.view.categories * store.view.table_size();
      store.first_message = chain_size_;
      chain_size_ += (taxa - 2) * store.view.message_size();
      stack_size_ = std::max(stack_size_,
                             stack_slots(taxa) * block_patterns(store.view.width) * (store.view.width + 1));
    }
    memory_ = Buffer<Real>(cpu, chain_size_ * chains);
    stack_ = Buffer<Real>(cpu, stack_size_);
  }

  void evaluate(const Batch& batch, std::span<double> results) override {
    double seconds = 0;
    for (const Task& task : batch.tasks) {
      seconds += task.steps.count * parts_[task.part].seconds_for_block * parts_[task.part].view.blocks();
    }
    if (cpu_->threads() > 1 && seconds > 4 * seconds_for_share) {
      evaluate_in_parallel(batch, results, seconds);
      return;
    }
    [[maybe_unused]] const WithoutSubnormals guard;  // A slow category makes many, which add nothing.
    for (std::size_t index = 0; index < batch.tasks.size(); ++index) {
      const Task& task = batch.tasks[index];
      make_tables(batch, task, 0, task.branches.count);
      results[index] = 0;
      for (int block = 0; block < parts_[task.part].view.blocks(); ++block) {
        results[index] += walk(batch, task, block, stack_.data());
      }
    }
  }

 private:
  /// Less work than this is not worth another thread's start.
  static constexpr double seconds_for_share = 25e-6;

  struct Piece {
    int task;
    int first;  ///< A block, or a branch.
    double result = 0;
  };

  CpuTask<Real> view_of(const Task& task) {
    const PartStore<Real>& part = parts_[task.part];
    Real* const own = memory_.data() + task.chain * chain_size_;
    return {&part.view, task.model, task.parity, own + part.first_table, own + part.first_message};
  }

  void make_tables(const Batch& batch, const Task& task, int first, int count) {
    parts_[task.part].kernels.make_tables(
        view_of(task), std::span(batch.branches).subspan(task.branches.first + first, count));
  }

  double walk(const Batch& batch, const Task& task, int block, Real* stack) {
    return parts_[task.part].kernels.walk(
        view_of(task), std::span(batch.steps).subspan(task.steps.first, task.steps.count), block, stack);
  }

  void evaluate_in_parallel(const Batch& batch, std::span<double> results, double seconds) {
    constexpr int branches_together = 8;
    pieces_.clear();
    for (int index = 0; index < std::ssize(batch.tasks); ++index) {
      for (int first = 0; first < batch.tasks[index].branches.count; first += branches_together) {
        pieces_.push_back({index, first});
      }
    }
    cpu_->parallel_for(std::ssize(pieces_), 8, [&](std::int64_t begin, std::int64_t end) {
      [[maybe_unused]] const WithoutSubnormals guard;
      for (const Piece& piece : std::span(pieces_).subspan(begin, end - begin)) {
        const Task& task = batch.tasks[piece.task];
        make_tables(batch, task, piece.first, std::min(branches_together, task.branches.count - piece.first));
      }
    });
    pieces_.clear();
    for (int index = 0; index < std::ssize(batch.tasks); ++index) {
      for (int block = 0; block < parts_[batch.tasks[index].part].view.blocks(); ++block) {
        pieces_.push_back({index, block});
      }
    }
    const auto grain =
        static_cast<std::int64_t>(static_cast<double>(pieces_.size()) * seconds_for_share / seconds);
    cpu_->parallel_for(std::ssize(pieces_), grain, [&](std::int64_t begin, std::int64_t end) {
      [[maybe_unused]] const WithoutSubnormals guard;
      Buffer<Real> stack(*cpu_, stack_size_);
      for (Piece& piece : std::span(pieces_).subspan(begin, end - begin)) {
        piece.result = walk(batch, batch.tasks[piece.task], piece.first, stack.data());
      }
    });
    std::ranges::fill(results, 0.0);
    for (const Piece& piece : pieces_) {
      results[piece.task] += piece.result;
    }
  }

  CpuExecutor* cpu_;
  std::vector<PartStore<Real>> parts_;
  std::int64_t chain_size_ = 0;
  int stack_size_ = 0;
  Buffer<Real> memory_;
  Buffer<Real> stack_;
  std::vector<Piece> pieces_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(CpuExecutor& cpu, const Analysis& analysis, int chains) {
  if (analysis.sampling.precision == Precision::mixed) {
    return std::make_unique<CpuEngine<float>>(cpu, analysis, chains);
  }
  return std::make_unique<CpuEngine<double>>(cpu, analysis, chains);
}

}  // namespace headrace::phylo
