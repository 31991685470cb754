#include "mining/kmeans/lloyd.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "headrace/core/integers.hpp"
#include "headrace/core/reduce.hpp"
#include "headrace/core/sort.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "mining/kmeans/steps.hpp"
#include "mining/screen/shortlists.hpp"

namespace headrace::mining {

Lloyd::Lloyd(Context& context, Executor& executor, const Matrix& rows, const KmeansOptions& options)
    : context_(&context),
      executor_(&executor),
      options_(&options),
      rows_(rows),
      clusters_(static_cast<int>(options.clusters)),
      block_(std::max<std::int64_t>(1024, 64 * std::bit_ceil(static_cast<std::uint64_t>(clusters_)))),
      space_(context, executor, rows, Measure::l2),
      labels_(executor, rows.rows),
      weights_(executor, view_of(options.weights)),
      centres_(executor, clusters_ * rows.columns),
      sums_(executor, clusters_ * (rows.columns + 1) + 1),
      finds_(executor, 2 * rows.rows + 4096),
      slabs_(context, executor, space_, rows, {"the table"}, false, 64 + rows.columns / 8, block_) {
  least_move_ = options.tolerance > 0 && options.max_iterations > 0 ? options.tolerance * mean_variance() : 0;
}

Matrix Lloyd::centres() const {
  return {centres_.data(), clusters_, rows_.columns, executor_->on_gpu() ? Memory::gpu : Memory::host};
}

void Lloyd::assign(const Slabs::Slab& slab, const Slabs::Slab& centres) {
  Executor& executor = *executor_;
  const int count = slab.sheet.size();
  Buffer<Best> best(executor, count);
  Buffer<std::int32_t> fresh(executor, count);
  Buffer<std::int32_t> doubtful(executor, count);
  Buffer<float> thresholds(executor, count);
  Buffer<std::int32_t> counter(executor, 1);
  counter.fill_bytes(0);
  kernel::dispatch(executor, [&](auto& device) {
    find_best(device, slab.packed.coarse(), centres.packed.coarse(), best.data());
    settle(device, {slab.packed.coarse(), centres.packed.coarse(), best.data(), fresh.data(), doubtful.data(),
                    thresholds.data(), counter.data()});
  });
  const View<const std::int32_t> doubts = doubtful.view().subview(0, counter.download()[0]);
  if (!doubts.empty()) {
    Shortlists nearest(executor, count, 1);
    const std::int64_t batch = std::clamp<std::int64_t>(
        executor.available_memory() / 2 / bytes_for_row(executor, rows_), 1, finds_.capacity());
    for (std::int64_t first = 0; first < doubts.size(); first += batch) {
      const View<const std::int32_t> chosen = doubts.subview(first, std::min(batch, doubts.size() - first));
      const Packed packed(executor, space_, slab.sheet.operand(), {.chosen = chosen});
      finds_.screen({Measure::l2, slab.sheet.operand(), &packed.coarse(), chosen.data(), &centres,
                     thresholds.data() + first},
                    0, clusters_, [&](View<Candidate> found, int /*end*/) { nearest.offer(finds_, found); });
    }
    kernel::dispatch(executor,
                     [&](auto& device) { take_winners(device, doubts, nearest.heaps(), fresh.data()); });
  }
  kernel::dispatch(executor, [&](auto& device) {
    adopt(device, fresh.view(), labels_.data() + slab.sheet.first(), sums_.view().end() - 1);
  });
}

void Lloyd::add(const Slabs::Slab& slab) {
  Executor& executor = *executor_;
  const std::int64_t first = slab.sheet.first();
  Buffer<std::uint32_t> keys(executor, slab.sheet.size());
  Buffer<std::int32_t> order(executor, slab.sheet.size());
  Buffer<std::int32_t> starts(executor, ceil_div(keys.size(), block_) * clusters_ + 1);
  Buffer<double> parts(executor, starts.size() * (rows_.columns + 1));
  const Summing job{slab.sheet.operand().matrix,
                    labels_.data() + first,
                    weights_.size() > 0 ? weights_.data() + first : nullptr,
                    clusters_,
                    block_,
                    keys.view(),
                    order.view(),
                    starts.view(),
                    parts.data(),
                    sums_.data()};
  kernel::dispatch(executor, [&](auto& device) {
    make_keys(device, job);
    sort_pairs<std::uint32_t, std::int32_t>(device, job.keys, job.order, job.keys, job.order);
    add_up(device, job);
  });
}

std::vector<double> Lloyd::pass(bool assigns, bool adds) {
  sums_.fill_bytes(0);
  Sheet sheet(*context_, *executor_, centres(), 0, clusters_, {"the centres"});
  Packed packed(*executor_, space_, sheet.operand(), {});
  const Slabs::Slab own{std::move(sheet), std::move(packed)};
  for (std::int64_t number = 0; number < slabs_.count(); ++number) {
    if (assigns) {
      assign(slabs_[number], own);
    }
    if (adds) {
      add(slabs_[number]);
    }
  }
  std::vector<double> weights(clusters_ + 1);
  executor_->download(weights.data(), sums_.data() + centres_.size(), weights.size() * sizeof(double));
  return weights;
}

std::vector<double> Lloyd::distances() {
  std::vector<double> all(rows_.rows);
  for (std::int64_t number = 0; number < slabs_.count(); ++number) {
    const Sheet& sheet = slabs_[number].sheet;
    Buffer<double> values(*executor_, sheet.size());
    kernel::dispatch(*executor_, [&](auto& device) {
      measure_pairs(device, {Measure::l2,
                             sheet.operand(),
                             {centres()},
                             sheet.size(),
                             nullptr,
                             labels_.data() + sheet.first(),
                             values.data()});
    });
    executor_->download(all.data() + sheet.first(), values.data(), values.size() * sizeof(double));
  }
  return all;
}

double Lloyd::weighted_sum(const std::vector<double>& values) const {
  const std::vector<double>& weights = options_->weights;
  return weights.empty() ? std::accumulate(values.begin(), values.end(), 0.0)
                         : std::inner_product(values.begin(), values.end(), weights.begin(), 0.0);
}

/// It is the inertia of one cluster.
double Lloyd::mean_variance() {
  labels_.fill_bytes(0);
  centres_.fill_bytes(0);
  const double weight = pass(false, true)[0];
  Buffer<double> moves(*executor_, centres_.size());
  kernel::dispatch(*executor_, [&](auto& device) {
    move_centres(device, sums_.data(), clusters_, centres_.view(), moves.data());
  });
  return weighted_sum(distances()) / weight / static_cast<double>(rows_.columns);
}

bool Lloyd::fill_empty(const std::vector<double>& weights) {
  const std::vector<double> apart = distances();
  std::vector<std::int32_t> labels = labels_.download();
  std::vector<std::int32_t> rows;
  std::vector<std::int64_t> sizes(clusters_);
  for (std::int32_t row = 0; row < rows_.rows; ++row) {
    const bool counts = options_->weights.empty() || options_->weights[row] > 0;
    sizes[labels[row]] += counts ? 1 : 0;
    if (counts && apart[row] > 0) {
      rows.push_back(row);
    }
  }
  // Each cluster keeps one row, so no more than that many are passed over.
  const auto last = rows.begin() + std::min<std::int64_t>(std::ssize(rows), clusters_);
  std::ranges::partial_sort(rows, last, {}, [&](std::int32_t row) { return std::pair(-apart[row], row); });
  bool has_moved = false;
  auto next = rows.begin();
  for (int cluster = 0; cluster < clusters_; ++cluster) {
    next = weights[cluster] > 0
               ? next
               : std::find_if(next, last, [&](std::int32_t row) { return sizes[labels[row]] > 1; });
    if (weights[cluster] == 0 && next != last) {
      --sizes[std::exchange(labels[*next++], cluster)];
      has_moved = true;
    }
  }
  labels_.upload(view_of(labels));
  return has_moved;
}

KmeansResult Lloyd::run(const std::vector<double>& centres) {
  centres_.upload(view_of(centres));
  labels_.fill_bytes(0xff);
  KmeansResult result{executor_->device()};
  Buffer<double> moves(*executor_, centres_.size());
  bool are_labels_final = false;
  while (!result.converged && result.iterations < options_->max_iterations) {
    context_->checkpoint("iterating", static_cast<double>(result.iterations++) / options_->max_iterations);
    const std::vector<double> weights = pass(true, true);
    if (weights.back() == 0) {
      result.converged = are_labels_final = true;
      break;
    }
    if (std::count(weights.begin(), weights.end() - 1, 0) > 0 && fill_empty(weights)) {
      pass(false, true);
    }
    kernel::dispatch(*executor_, [&](auto& device) {
      move_centres(device, sums_.data(), clusters_, centres_.view(), moves.data());
    });
    result.converged = reduce(*executor_, moves.view()) <= least_move_;
  }
  if (!are_labels_final) {
    pass(true, false);
  }
  result.inertia = weighted_sum(distances());
  result.centres = centres_.download();
  result.labels = labels_.download();
  result.sizes.resize(clusters_);
  for (const std::int32_t label : result.labels) {
    ++result.sizes[label];
  }
  return result;
}

}  // namespace headrace::mining
