#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <sstream>

#include "harness/benchmark.hpp"
#include "harness/program.hpp"
#include "headrace/io/output.hpp"
#include "headrace/mining/corr.hpp"
#include "headrace/mining/kmeans.hpp"
#include "headrace/mining/topk.hpp"
#include "mining/inputs.hpp"

namespace headrace::bench {
namespace {

using mining::Matrix;

constexpr std::int64_t million = 1'000'000;
constexpr std::array shapes{std::pair("noise", Mixture{million, 128}),
                            std::pair("clustered", Mixture{million, 128, 1000, 0.3F})};

/// The seconds of each peer that peers.py can run on two arrays, times a factor. HEADRACE_PEERS names its
/// Python.
std::vector<Peer> peers_for(std::vector<std::string> words,
                            const std::array<View<const std::byte>, 2>& arrays, double factor) {
  const char* const python = std::getenv("HEADRACE_PEERS");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (python == nullptr) {
    return {};
  }
  const ScratchFolder folder("peers");
  words.insert(words.begin(), {python, "bench/mining/peers.py"});
  for (const View<const std::byte>& bytes : arrays) {
    io::Output output(words.emplace_back(folder / std::to_string(words.size())));
    output.write({reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(bytes.size())});
    output.commit();
  }
  std::istringstream lines(run_program(words).output);
  std::vector<Peer> peers;
  for (Peer peer; lines >> peer.name >> peer.value;) {
    peers.push_back({peer.name, factor * peer.value});
  }
  return peers;
}

/// A mixture on the host, and where the context computes.
class Rows {
 public:
  Rows(Context& context, const Mixture& mixture)
      : values_(draw(context.cpu(), mixture)), matrix_(values_.data(), mixture.rows, mixture.columns) {
    if (Executor& executor = context.choose({}); executor.on_gpu()) {
      copy_ = {executor, std::as_const(values_).view()};
      matrix_ = {copy_.data(), mixture.rows, mixture.columns, Memory::gpu};
    }
  }

  const Matrix& matrix() const { return matrix_; }
  View<const std::byte> bytes() const { return bytes_of(values_.view()); }

 private:
  Buffer<float> values_;
  Buffer<float> copy_;
  Matrix matrix_;
};

std::string place_of(Context& context) {
  return context.choose({}).on_gpu() ? "gpu" : std::to_string(context.cpu().threads());
}

Repetitions repetitions_on(Context& context) {
  return context.choose({}).on_gpu() ? Repetitions{3} : Repetitions{1, false};
}

/// A whole run over its passes, so the packing and the labels' way back are counted.
void time_kmeans(Trial& trial, Context context) {
  const int iterations = context.choose({}).on_gpu() ? 20 : 3;
  for (const auto& [name, mixture] : shapes) {
    const Rows rows(context, mixture);
    mining::KmeansResult result;
    const double seconds = trial.time(
        [&] {
          result =
              kmeans(context, rows.matrix(),
                     {.clusters = 1024, .start = mining::Start::first_rows, .max_iterations = iterations});
        },
        repetitions_on(context));
    check_answer("the sizes", std::accumulate(result.sizes.begin(), result.sizes.end(), 0.0), million);
    const int passes = result.iterations + (result.converged ? 0 : 1);
    trial.report({fmt::format("a pass, {}", name),
                  1e3 * seconds / passes,
                  "ms",
                  true,
                  {},
                  peers_for({"kmeans", place_of(context)}, {rows.bytes(), {}}, 1e3)});
  }
}

void time_knn(Trial& trial, Context context) {
  for (const auto& [name, mixture] : shapes) {
    const Rows base(context, mixture);
    const Rows queries(context, {10'000, 128, mixture.centres, mixture.noise, 2});
    mining::Ranking found;
    const double seconds =
        trial.time([&] { found = knn(context, base.matrix(), queries.matrix()); }, repetitions_on(context));
    check_answer("a neighbour's cluster", found.rows.back() % mixture.centres == 9999 % mixture.centres);
    trial.report({name,
                  1e3 * seconds,
                  "ms",
                  true,
                  {},
                  peers_for({"knn", place_of(context)}, {base.bytes(), queries.bytes()}, 1e3)});
    trial.report({"exact distances", static_cast<double>(found.checked) / 1e4, "a query", true});
  }
}

/// The sets are made and passed on, as the peer's are, and not only counted.
void time_itemsets(Trial& trial, Context context, bool is_chess) {
  const mining::Baskets baskets = is_chess
                                      ? mining::read_baskets(context.cpu(), data_file("mining/chess.dat.gz"))
                                      : draw_baskets(10 * million);
  const mining::ItemsetOptions options{.min_count = is_chess ? 1598 : 10'000};
  std::int64_t sets = 0;
  const auto seconds_on = [&](Context& own) {
    return trial.time(
        [&] {
          sets = 0;
          stream_itemsets(own, baskets, options, [&](const mining::Itemsets& some) { sets += some.size(); });
        },
        is_chess ? Repetitions{3} : repetitions_on(own));
  };
  Figure figure{is_chess ? "chess at 50%" : "10M baskets at 0.1%", seconds_on(context), "s", true};
  const auto found = static_cast<double>(sets);
  check_answer("the itemsets", is_chess ? sets == 1272932 : sets > 1000);
  figure.peers = peers_for({"itemsets", fmt::format("{},{}", options.min_count, sets)},
                           {bytes_of(view_of(baskets.items)), bytes_of(view_of(baskets.starts))}, 1);
  if (!figure.peers.empty() && is_chess) {
    const double counting = trial.time([&] { stream_itemsets(context, baskets, options, {}); });
    trial.report({"only counted", counting, "s", true, {}, {figure.peers.back()}});
    figure.peers.pop_back();
  }
  if (context.choose({}).on_gpu()) {
    Context serial({.device = Device::cpu(), .threads = 1});
    figure.peers.push_back({"one thread", seconds_on(serial)});
    check_answer("the CPU's itemsets", static_cast<double>(sets), found);
  }
  trial.report(figure);
}

void time_topk(Trial& trial, Context context) {
  using enum mining::TopkAlgorithm;
  constexpr std::int64_t rows = 10 * million;
  const std::int64_t queries = context.choose({}).on_gpu() ? 1000 : 100;
  Buffer<float> weights = draw(context.cpu(), {queries, 6, queries, 0});
  std::ranges::for_each(weights.view(), [](float& weight) { weight = 0.1F + std::abs(weight); });
  for (const auto& [name, shared] : {std::pair("r = 0.9", 3.0F), {"independent", 0.0F}, {"opposed", -1.0F}}) {
    Buffer<float> table = draw(context.cpu(), {rows, 6, rows, 0});
    const Buffer<float> common = draw(context.cpu(), {rows, 1});
    for (std::int64_t place = 0; place < 6 * rows; ++place) {
      table.data()[place] += (place % 2 == 0 ? shared : std::abs(shared)) * common.data()[place / 6];
    }
    mining::TopkIndex index(context, {table.data(), rows, 6}, queries);
    std::array<mining::TopkResult, 2> found;
    const auto milliseconds = [&](mining::TopkAlgorithm algorithm) {
      return 1e3 * trial.time(
                       [&] {
                         found[algorithm == scan ? 1 : 0] = index.query(
                             {weights.data(), queries, 6}, {.count = 100, .algorithm = algorithm});
                       },
                       {3});
    };
    trial.report({name, milliseconds(automatic), "ms", true, {}, {{"scan", milliseconds(scan)}}});
    check_answer("the rows", found[0].rows == found[1].rows);
  }
}

/// Clusters of 200 genes at r = 0.93, with 19,900 pairs in each.
void time_corr(Trial& trial, Context context, std::int64_t genes) {
  const Buffer<float> table = draw(context.cpu(), {genes, 1300, genes / 200, 0.27F});
  const auto run = [&] {
    const mining::CorrReport report =
        corr(context, Matrix(table.data(), genes, 1300), {.min_r = 0.9}, [](auto /*pairs*/) {});
    check_answer("the pairs", static_cast<double>(report.pairs), static_cast<double>(genes) * 99.5);
  };
  trial.report({fmt::format("{} genes", genes), trial.time(run, {1, false}), "s", true});
}

}  // namespace

std::vector<Benchmark> mining_benchmarks() {
  std::vector<Benchmark> all;
  for (const bool on_gpu : {true, false}) {
    const auto add = [&](std::string_view name, std::string summary, int threads, auto run) {
      all.push_back({fmt::format("mining/{}/{}", on_gpu ? "gpu" : "cpu", name), std::move(summary),
                     [=](Trial& trial) { run(trial, on_gpu ? trial.gpu() : trial.cpu(threads)); }});
    };
    add("kmeans", "1M rows of 128 in 1,024 clusters", 0, time_kmeans);
    add("knn", "10 neighbours of 10,000 queries in 1M rows of 128", 0, time_knn);
    add("chess", "Frequent itemsets of dense baskets", 1,
        [](Trial& trial, Context context) { time_itemsets(trial, std::move(context), true); });
    add("baskets", "Frequent itemsets of many sparse baskets", 1,
        [](Trial& trial, Context context) { time_itemsets(trial, std::move(context), false); });
    add("topk", "The best 100 of 10M rows of 6, for many weights", 0, time_topk);
    add("corr", "All pairs of genes over 1,300 samples at r >= 0.9", 0, [=](Trial& trial, Context context) {
      time_corr(trial, std::move(context), on_gpu ? million : 30'000);
    });
  }
  return all;
}

}  // namespace headrace::bench
