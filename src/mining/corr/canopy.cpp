// A walk depends only on its seed. So the screen finds the close genes of many seeds at once, threads walk
// from them, and the canopies are taken in the seeds' order as if there were one thread.
#include "headrace/mining/canopy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mining/corr/correlator.hpp"
#include "mining/screen/draws.hpp"

namespace headrace::mining {
namespace {

using Genes = std::vector<std::int32_t>;

/// The distances from a profile to some rows of a sheet on the host.
std::vector<double> distances(CpuExecutor& cpu, const std::vector<double>& profile, const Operand& table,
                              const Genes& rows) {
  const Matrix own(profile.data(), 1, std::ssize(profile));
  Moments moments{};
  std::int64_t first_bad = 0;
  find_moments(cpu, {own, true, false, &moments, &first_bad});
  std::vector<Candidate> pairs(rows.size());
  std::ranges::transform(rows, pairs.begin(), [](std::int32_t row) { return Candidate{0, row}; });
  std::vector<double> values(rows.size());
  measure_pairs(cpu, {Measure::correlation,
                      {own, &moments},
                      table,
                      std::ssize(pairs),
                      pairs.data(),
                      nullptr,
                      values.data()});
  std::ranges::transform(values, values.begin(),
                         [](double r) { return std::isnan(r) ? 1 : 1 - std::abs(r); });
  return values;
}

Genes within(CpuExecutor& cpu, const std::vector<double>& profile, const Operand& table, const Genes& rows,
             double distance) {
  const std::vector<double> apart = distances(cpu, profile, table, rows);
  Genes near;
  for (std::size_t place = 0; place < rows.size(); ++place) {
    if (apart[place] < distance) {
      near.push_back(rows[place]);
    }
  }
  return near;
}

std::vector<double> median_of(const Matrix& table, const Genes& genes) {
  std::vector<double> profile(table.columns);
  std::vector<double> values(genes.size());
  const auto middle = values.begin() + std::ssize(values) / 2;
  for (std::int64_t column = 0; column < table.columns; ++column) {
    std::ranges::transform(genes, values.begin(), [&](std::int32_t gene) { return table.at(gene, column); });
    std::ranges::nth_element(values, middle);
    profile[column] =
        values.size() % 2 == 1 ? *middle : (*middle + *std::max_element(values.begin(), middle)) / 2;
  }
  return profile;
}

std::int64_t samples_in(const std::vector<double>& profile) {
  return std::ranges::count_if(profile, [](double value) { return value > 1e-7; });
}

double share_of_greatest(std::vector<double> profile, std::int64_t count) {
  const auto last = profile.begin() + std::min(count, std::ssize(profile));
  std::ranges::partial_sort(profile, last, std::greater());
  const double total = std::accumulate(profile.begin(), profile.end(), 0.0);
  return total > 1e-10 ? std::accumulate(profile.begin(), last, 0.0) / total : 1;
}

class Clustering {
 public:
  Clustering(Context& context, const Matrix& genes, const CanopyOptions& options)
      : context_(&context),
        cpu_(&context.cpu()),
        options_(&options),
        genes_(genes),
        sheet_(context, context.cpu(), genes, 0, genes.rows, {"the table", true}),
        is_kept_(genes.rows) {
    const double pairs = static_cast<double>(genes.rows) * static_cast<double>(genes.rows) *
                         static_cast<double>(genes.columns + 16) / 2;
    executor_ = &context.choose({pairs * 1.5e-11, pairs * 2e-14});
    result_.device = executor_->device();
  }

  CanopyResult run() {
    std::vector<Canopy> canopies = merge(grow(filter()));
    const CanopyOptions& options = *options_;
    std::erase_if(canopies, [&](const Canopy& each) {
      return each.genes.size() < 2 || samples_in(each.profile) < options.min_profile_samples ||
             (options.max_profile_share < 1 &&
              !(share_of_greatest(each.profile, 1) < options.max_profile_share));
    });
    std::ranges::sort(canopies, [](const Canopy& one, const Canopy& other) {
      return one.genes.size() != other.genes.size() ? one.genes.size() > other.genes.size()
                                                    : one.genes < other.genes;
    });
    result_.canopies = std::move(canopies);
    return std::move(result_);
  }

 private:
  std::vector<double> profile_of(std::int32_t gene) const { return median_of(genes_, {gene}); }

  /// Returns the seeds in their order.
  Genes filter() {
    Genes seeds;
    Draws draws(options_->seed);
    for (std::int32_t gene = 0; gene < genes_.rows; ++gene) {
      cpu_->cancellation().throw_if_requested();
      const std::vector<double> profile = profile_of(gene);
      const bool is_rare = samples_in(profile) < options_->min_samples;
      const bool is_dominated = options_->max_top_three_share < 1 &&
                                !(share_of_greatest(profile, 3) < options_->max_top_three_share - 1e-10);
      result_.rare_genes.insert(result_.rare_genes.end(), is_rare ? 1 : 0, gene);
      result_.dominated_genes.insert(result_.dominated_genes.end(), is_dominated ? 1 : 0, gene);
      if (!is_rare && !is_dominated) {
        is_kept_[gene] = true;
        seeds.push_back(gene);
        std::swap(seeds.back(), seeds[draws.below(std::ssize(seeds))]);
      }
    }
    return seeds;
  }

  Canopy around(const std::vector<double>& centre, const Genes& close) const {
    Genes members = within(*cpu_, centre, sheet_.operand(), close, options_->max_canopy_distance);
    std::vector<double> profile = members.empty() ? centre : median_of(genes_, members);
    return {std::move(members), std::move(profile)};
  }

  Canopy walk(const std::vector<double>& seed, const Genes& close) const {
    Canopy last = around(seed, close);
    for (int walks = 0;; ++walks) {
      Canopy next = around(last.profile, close);
      const Sheet centre(*context_, *cpu_, {next.profile.data(), 1, genes_.columns}, 0, 1,
                         {"a profile", true});
      if (distances(*cpu_, last.profile, centre.operand(), {0})[0] <= options_->min_step ||
          walks > options_->max_walks) {
        return last.genes.size() > next.genes.size() ? std::move(last) : std::move(next);
      }
      last = std::move(next);
    }
  }

  /// For each row, the table's rows within a distance.
  std::vector<Genes> neighbours(Correlator& table, const Matrix& rows, double distance) const {
    std::vector<Genes> lists(rows.rows);
    Correlator::Search search{.rows = rows, .least = 1 - distance - 1e-12, .absolute = true};
    table.search(*context_, *executor_, search, [&](const std::vector<Pair>& pairs) {
      for (const Pair& pair : pairs) {
        if (1 - std::abs(pair.r) < distance) {
          lists[pair.first].push_back(pair.second);
        }
      }
      return true;
    });
    return lists;
  }

  std::vector<Canopy> grow(const Genes& seeds) {
    Correlator table(*context_, *executor_, genes_, false);
    std::vector<bool> is_taken(genes_.rows);
    std::int64_t taken = 0;
    const auto is_done = [&] {
      return static_cast<double>(taken) > options_->stop_fraction * static_cast<double>(seeds.size());
    };
    std::vector<Canopy> canopies;
    // The first seeds mostly lie in the same few large canopies.
    std::size_t batch = 1;
    for (auto next = seeds.begin(); next != seeds.end() && !is_done();
         batch = std::min<std::size_t>(batch + 1 + batch / 4, 1024)) {
      context_->checkpoint("growing canopies",
                           static_cast<double>(taken) / static_cast<double>(seeds.size()));
      std::vector<std::int64_t> chosen;
      for (; next != seeds.end() && chosen.size() < batch; ++next) {
        chosen.insert(chosen.end(), is_taken[*next] ? 0 : 1, *next);
      }
      if (chosen.empty()) {
        break;
      }
      const std::vector<double> profiles = rows_at(*context_, genes_, chosen);
      std::vector<Genes> close = neighbours(table, {profiles.data(), std::ssize(chosen), genes_.columns},
                                            options_->max_close_distance);
      std::vector<Canopy> walked(chosen.size());
      cpu_->parallel_for(std::ssize(chosen), 1, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t seed = begin; seed < end; ++seed) {
          cpu_->cancellation().throw_if_requested();
          std::erase_if(close[seed], [&](std::int32_t gene) { return !is_kept_[gene]; });
          walked[seed] = walk(profile_of(static_cast<std::int32_t>(chosen[seed])), close[seed]);
        }
      });
      for (std::size_t seed = 0; seed < chosen.size() && !is_done(); ++seed) {
        if (!is_taken[chosen[seed]]) {
          is_taken[chosen[seed]] = true;
          taken += 1 + std::ranges::count_if(walked[seed].genes,
                                             [&](std::int32_t gene) { return !is_taken[gene]; });
          std::ranges::for_each(walked[seed].genes, [&](std::int32_t gene) { is_taken[gene] = true; });
          canopies.push_back(std::move(walked[seed]));
        }
      }
    }
    return canopies;
  }

  /// From the last on, a canopy takes in those near it, walks among their genes, and tries again.
  std::vector<Canopy> merge(std::vector<Canopy> canopies) const {
    std::vector<double> centres;
    for (const Canopy& each : canopies) {
      centres.insert(centres.end(), each.profile.begin(), each.profile.end());
    }
    if (canopies.empty()) {
      return {};
    }
    const Matrix matrix(centres.data(), std::ssize(canopies), genes_.columns);
    Correlator table(*context_, *executor_, matrix, false);
    constexpr std::int64_t batch = 1024;
    std::vector<Genes> near;
    std::vector<bool> is_gone(canopies.size());
    std::vector<Canopy> merged;
    for (std::int64_t last = matrix.rows - 1; last >= 0; --last) {
      context_->checkpoint("merging canopies",
                           1 - static_cast<double>(last) / static_cast<double>(matrix.rows));
      if (near.empty() || last % batch == batch - 1) {
        near = neighbours(table, matrix.part(last / batch * batch, last % batch + 1),
                          options_->max_merge_distance);
      }
      if (is_gone[last]) {
        continue;
      }
      is_gone[last] = true;
      Canopy& own = merged.emplace_back(std::move(canopies[last]));
      for (Genes others = near[last % batch];
           std::erase_if(others, [&](std::int32_t other) { return is_gone[other]; }), !others.empty();) {
        for (const std::int32_t other : others) {
          is_gone[other] = true;
          Genes both;
          std::ranges::set_union(own.genes, canopies[other].genes, std::back_inserter(both));
          own.genes = std::move(both);
        }
        const std::vector<double> centre = own.genes.empty() ? own.profile : median_of(genes_, own.genes);
        own = walk(centre, within(*cpu_, centre, sheet_.operand(), own.genes, options_->max_close_distance));
        others = neighbours(table, {own.profile.data(), 1, genes_.columns}, options_->max_merge_distance)[0];
      }
    }
    return merged;
  }

  Context* context_;
  CpuExecutor* cpu_;
  Executor* executor_ = nullptr;
  const CanopyOptions* options_;
  Matrix genes_;
  Sheet sheet_;
  std::vector<bool> is_kept_;
  CanopyResult result_;
};

}  // namespace

CanopyResult canopy(Context& context, const Matrix& genes, const CanopyOptions& options) {
  check_shape(genes, "the table");
  if (genes.memory != Memory::host || genes.columns < 2) {
    throw InputError("the genes must be on the host, and have two samples or more");
  }
  for (const double share :
       {options.max_canopy_distance, options.max_close_distance, options.max_merge_distance, options.min_step,
        options.max_top_three_share, options.max_profile_share, options.stop_fraction}) {
    if (!(share >= 0 && share <= 1)) {
      throw InputError("each distance and each share must be from 0 to 1");
    }
  }
  return Clustering(context, genes, options).run();
}

}  // namespace headrace::mining
