// The scheduler shares out bands of rows. A band is screened against itself and all later rows.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "core/ranks/team.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/between_ranks.hpp"
#include "mining/corr/correlator.hpp"

namespace headrace::mining {
namespace {

constexpr std::int64_t most_held = 1 << 25;
/// So that a pair that is exactly at the threshold counts, however its r is rounded.
constexpr double rounding = 0x1p-48;

struct Bands final : kernel::Batch {
  std::int64_t rows = 0;
  std::int64_t height = 1;

  explicit Bands(std::int64_t count) : rows(count), height(count > 100000 ? 256 : count > 2000 ? 64 : 8) {}
  std::int64_t items() const override { return ceil_div(rows, height); }
  std::int64_t row_of(std::int64_t band) const { return std::min(band * height, rows); }
  double work_before(std::int64_t item) const override {
    return static_cast<double>(row_of(item)) *
           (static_cast<double>(rows) - static_cast<double>(row_of(item)) / 2);
  }
};

struct Found final : kernel::ChunkResult {
  std::vector<Pair> pairs;

  std::int64_t bytes() const override { return std::ssize(pairs) * std::int64_t{sizeof(Pair)}; }
};

double strength(const Pair& pair, const CorrOptions& options) {
  return options.absolute ? std::abs(pair.r) : pair.r;
}

/// Keeps the strongest, with the weakest of them last.
void prune(std::vector<Pair>& pairs, const CorrOptions& options, bool sorts) {
  const auto key = [&](const Pair& pair) {
    return std::tuple(-strength(pair, options), pair.first, pair.second);
  };
  if (std::ssize(pairs) >= options.top) {
    std::ranges::nth_element(pairs, pairs.begin() + options.top - 1, {}, key);
    pairs.resize(options.top);
  }
  if (sorts) {
    std::ranges::sort(pairs, {}, key);
  }
}

/// One rank's part of the job.
class Share {
 public:
  Share(Context& context, const Matrix& table, const CorrOptions& options)
      : context_(&context), table_(table), options_(options), least_(options.min_r - rounding) {}

  kernel::Pace pace() const {
    const auto columns = static_cast<double>(table_.columns);
    const double work = Bands(table_.rows).work_before(table_.rows);
    const bool lists_many = options_.min_r < 0.3 && options_.top == 0;
    return {.phase = "correlating",
            .per_unit = {(columns + 8) * (lists_many ? 4e-10 : 1.5e-11),
                         (columns + 32) * 6e-15 + (lists_many ? 1e-8 : 0)},
            .total_work = work,
            .least_gpu_work = std::min(work / 8, 4e9),
            .least_cpu_work = 1e5,
            .most_work = work / 8 + 1e5,
            .workers_per_gpu = 1};
  }

  /// For a bound that `top` has come to.
  void raise(const std::vector<Pair>& pruned) {
    const double least = std::ssize(pruned) == options_.top ? strength(pruned.back(), options_) : -1;
    for (double known = least_; known < least && !least_.compare_exchange_weak(known, least);) {
    }
  }

  kernel::Stream<Bands, Found>::Worker make_worker(Context& worker) {
    Executor& executor = worker.choose({});
    std::shared_ptr<Correlator> correlator = executor.on_gpu() ? nullptr : on_host();
    if (!correlator) {
      correlator = std::make_shared<Correlator>(worker, executor, table_, options_.pairwise);
    }
    return [this, correlator, &worker, &executor](const Bands& bands, kernel::Chunk& chunk) {
      const std::int64_t fitting =
          executor.available_memory() / 4 / (bytes_for_row(executor, table_) + 256) / bands.height;
      chunk.end = std::min(chunk.end, chunk.begin + std::max<std::int64_t>(fitting, 1));
      Found found;
      while (!search(*correlator, worker, executor, bands, chunk, found.pairs)) {
        chunk.end = chunk.begin + ceil_div(chunk.end - chunk.begin, 8);
      }
      return found;
    };
  }

 private:
  /// The CPU's threads share one, if the table fits whole.
  std::shared_ptr<Correlator> on_host() {
    const std::scoped_lock lock(mutex_);
    if (!shared_) {
      shared_ = std::make_shared<Correlator>(*context_, context_->cpu(), table_, options_.pairwise);
    }
    return shared_->is_whole() ? shared_ : nullptr;
  }

  /// False if it finds too much for so many bands.
  bool search(Correlator& correlator, Context& worker, Executor& executor, const Bands& bands,
              kernel::Chunk chunk, std::vector<Pair>& kept) {
    const std::int64_t first = bands.row_of(chunk.begin);
    Correlator::Search job{table_.part(first, bands.row_of(chunk.end) - first), first, least_,
                           options_.absolute, options_.top > 0};
    kept.clear();
    int runs = 0;
    const auto fits = [&] {
      return chunk.end - chunk.begin == 1 ||
             std::ssize(kept) <= std::max(executor.on_gpu() ? most_held : most_held / 16, options_.top);
    };
    correlator.search(worker, executor, job, [&](std::vector<Pair>& pairs) {
      auto end = pairs.begin();
      for (Pair pair : pairs) {
        pair.first += static_cast<std::int32_t>(first);
        if (std::isnan(pair.r) && options_.pairwise && pair.first < pair.second) {
          worker.options().cancellation.throw_if_requested();
          pair.r = pairwise_r(table_, pair, options_.method);
        }
        if (pair.first < pair.second && strength(pair, options_) >= job.least) {
          *end++ = pair;
        }
      }
      pairs.erase(end, pairs.end());
      if (runs++ == 0) {
        kept.swap(pairs);
      } else {
        kept.insert(kept.end(), pairs.begin(), pairs.end());
      }
      if (options_.top > 0) {
        prune(kept, options_, false);
        raise(kept);
        job.least = least_;
      }
      return fits();
    });
    if (runs > 1 && fits() && options_.top == 0) {
      std::ranges::stable_sort(kept, {}, &Pair::first);
    }
    return fits();
  }

  Context* context_;
  Matrix table_;
  CorrOptions options_;
  std::atomic<double> least_;
  std::mutex mutex_;
  std::shared_ptr<Correlator> shared_;
};

void check(const Matrix& rows, const CorrOptions& options) {
  check_shape(rows, "the table");
  if (rows.memory != Memory::host || rows.columns < 2 || rows.columns > 1 << 22) {
    throw InputError(fmt::format(
        "a correlation is between rows on the host, with from 2 to 2^22 values each, and these have {}",
        rows.columns));
  }
  if (!(options.min_r >= -1 && options.min_r <= 1) || options.top < 0) {
    throw InputError("the least r must be from -1 to 1, and the number of pairs 0 or more");
  }
}

/// Floats hold them exactly.
Buffer<float> ranks_of(CpuExecutor& cpu, const Matrix& rows) {
  Buffer<float> ranks(cpu, rows.rows * rows.columns);
  cpu.parallel_for(rows.rows, 1 + 4096 / rows.columns, [&](std::int64_t begin, std::int64_t end) {
    std::vector<double> values(rows.columns);
    for (std::int64_t row = begin; row < end; ++row) {
      cpu.cancellation().throw_if_requested();
      for (std::int64_t column = 0; column < rows.columns; ++column) {
        values[column] = rows.at(row, column);
      }
      rank(values);
      std::ranges::transform(values, ranks.data() + row * rows.columns,
                             [](double value) { return static_cast<float>(value); });
    }
  });
  return ranks;
}

std::vector<std::int32_t> constant_rows_of(const Matrix& rows) {
  std::vector<std::int32_t> constant;
  for (std::int32_t row = 0; row < rows.rows; ++row) {
    double first = NAN;
    std::int64_t column = 0;
    for (; column < rows.columns && !std::islessgreater(rows.at(row, column), first); ++column) {
      first = std::isnan(first) ? rows.at(row, column) : first;
    }
    if (column == rows.columns) {
      constant.push_back(row);
    }
  }
  return constant;
}

}  // namespace

CorrReport corr(Context& context, const Matrix& rows, const CorrOptions& options,
                const std::function<void(std::span<const Pair>)>& take) {
  check(rows, options);
  const Buffer<float> ranks =
      options.method == Method::spearman ? ranks_of(context.cpu(), rows) : Buffer<float>();
  const Matrix table = ranks.size() > 0 ? Matrix(ranks.data(), rows.rows, rows.columns) : rows;
  CorrReport report{.constant_rows = constant_rows_of(table)};
  const std::int64_t varying = rows.rows - std::ssize(report.constant_rows);
  report.tested = varying * (varying - 1) / 2;

  Share share(context, table, options);
  std::vector<Pair> strongest;
  const auto deliver = [&](std::span<const Pair> pairs) {
    report.pairs += std::ssize(pairs);
    take(pairs);
  };
  const kernel::Stream<Bands, Found> stream{
      .read = [bands = std::make_shared<const Bands>(rows.rows)]() mutable { return std::move(bands); },
      .make_worker = [&](Context& worker) { return share.make_worker(worker); },
      .write =
          [&](const Bands& /*bands*/, kernel::Chunk /*chunk*/, Found& found) {
            if (options.top == 0) {
              deliver(found.pairs);
            } else if (!found.pairs.empty()) {
              strongest.insert(strongest.end(), found.pairs.begin(), found.pairs.end());
              prune(strongest, options, false);
              share.raise(strongest);
            }
            return true;
          }};
  const kernel::Courier<Bands, Found> courier{
      .brief =
          [&] {
            return kernel::pack(
                table, options,
                std::string_view(static_cast<const char*>(table.values), table.rows * table.row_bytes()));
          },
      .pack_chunk = [](const Bands& /*bands*/, kernel::Chunk chunk) { return kernel::pack(chunk); },
      .unpack_result =
          [](const Bands& /*bands*/, kernel::Chunk /*sent*/, const Message& message) {
            Found found;
            kernel::unpack(message, found.pairs);
            return found;
          }};
  report.device = kernel::run(context, share.pace(), stream, courier).device;
  if (options.top > 0) {
    prune(strongest, options, true);
    deliver(strongest);
  }
  return report;
}

void assist(Context& context) {
  await_briefs(context, [&](kernel::MessageReader& brief) {
    auto table = brief.take<Matrix>();
    const auto options = brief.take<CorrOptions>();
    const std::string_view bytes = brief.take_text();
    const Buffer<char> aligned(context.cpu(), view_of(bytes));
    table.values = aligned.data();
    Share share(context, table, options);
    const auto bands = std::make_shared<const Bands>(table.rows);
    kernel::assist<Bands, Found>(
        context, share.pace(),
        {.unpack_chunk =
             [&](const Message& message) {
               return kernel::Parcel<Bands>{bands, kernel::MessageReader(message).take<kernel::Chunk>()};
             },
         .make_worker = [&](Context& worker) { return share.make_worker(worker); },
         .pack_result = [](const Found& found) { return kernel::pack(found.pairs); }});
  });
}

std::vector<double> correlation_matrix(Context& context, const Matrix& rows, const CorrOptions& options,
                                       CorrReport* report) {
  constexpr std::int64_t most_rows = 20000;
  if (rows.rows > most_rows) {
    throw InputError(fmt::format(
        "the whole matrix is for up to {} rows, and there are {}; give a least r, or a number of pairs",
        most_rows, rows.rows));
  }
  std::vector<double> matrix(rows.rows * rows.rows, NAN);
  CorrReport own = corr(context, rows, {.method = options.method, .pairwise = options.pairwise},
                        [&](std::span<const Pair> pairs) {
                          for (const Pair& pair : pairs) {
                            matrix[pair.first * rows.rows + pair.second] =
                                matrix[pair.second * rows.rows + pair.first] = pair.r;
                          }
                        });
  for (std::int64_t row = 0; row < rows.rows; ++row) {
    matrix[row * (rows.rows + 1)] = std::ranges::binary_search(own.constant_rows, row) ? NAN : 1;
  }
  if (report != nullptr) {
    *report = std::move(own);
  }
  return matrix;
}

}  // namespace headrace::mining
