// top_k.py times PyTorch and NumPy on the same kinds of input.
#include "core/streams.hpp"

#include <utility>

#include "core/stream_arrays.hpp"
#include "core/stream_peers.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/compact.hpp"
#include "headrace/core/devices.hpp"
#include "headrace/core/reduce.hpp"
#include "headrace/core/scan.hpp"
#include "headrace/core/top_k.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace::bench {
namespace {

enum class Primitive : std::uint8_t { reduce, scan, compact, top_k };

template <class Device>
class Streams {
 public:
  Streams(Trial& trial, Context& context, Device& device)
      : trial_(&trial),
        device_(&device),
        copy_rate_(on_gpu ? time_copies() : measure_cpu(context).copy_bytes_per_second) {}

  void run(Primitive primitive) {
    switch (primitive) {
      case Primitive::reduce:
        time_reduce<float>("float sum", Operation::sum);
        time_reduce<float>("float sum, unaligned", Operation::sum, 1);
        time_reduce<double>("double sum", Operation::sum);
        time_reduce<std::int32_t>("int32 sum", Operation::sum);
        time_reduce<float>("float max", Operation::max);
        break;
      case Primitive::scan:
        time_scan<float>("float sum");
        time_scan<float>("float sum, unaligned", Operation::sum, 1);
        time_scan<double>("double sum");
        time_scan<std::int32_t>("int32 sum");
        time_scan<std::int32_t, std::int64_t>("int32 counts to int64 offsets");
        time_scan<float>("float max", Operation::max);
        break;
      case Primitive::compact:
        time_compact<float>("4 bytes, 1% kept", 1);
        time_compact<float>("4 bytes, 50% kept", 50);
        time_compact<float>("4 bytes, 99% kept", 99);
        time_compact<std::uint8_t>("1 byte, 50% kept", 50);
        time_compact<double>("8 bytes, 50% kept", 50);
        break;
      case Primitive::top_k:
        time_top_k("uniform", Spread::uniform, {1, 100, 1000, 10000, 1000000});
        time_top_k("normal", Spread::normal, {100});
        time_top_k("ascending", Spread::ascending, {100});
        time_top_k("descending", Spread::descending, {100});
        time_top_k("all equal", Spread::all_equal, {100});
        time_top_k("four values", Spread::four_values, {100});
        break;
    }
  }

 private:
  static constexpr bool on_gpu = std::is_same_v<Device, GpuExecutor>;
  static constexpr std::int64_t size = std::int64_t{1} << (on_gpu ? 28 : 26);
  static constexpr const char* peer_name = on_gpu ? "CUB" : "std::execution::par_unseq";

  template <class T>
  void time_reduce(const char* name, Operation operation, int offset = 0) {
    const Buffer<T> all = make<T>();
    const View<const T> values = all.view().subview(offset, size - offset);
    const double expected = plain_reduce(*device_, values, operation);
    const auto call = [&] { check_answer(name, reduce(*device_, values, operation), expected); };
    report(name, milliseconds(call), bytes_of(values).size(),
           {{.name = peer_name, .value = milliseconds(peer_reduce(*device_, values, operation))}});
  }

  template <class T, class Result = T>
  void time_scan(const char* name, Operation operation = Operation::sum, int offset = 0) {
    constexpr bool exclusive = !std::is_same_v<T, Result>;
    const Buffer<T> all = make<T>();
    const View<const T> values = all.view().subview(offset, size - offset);
    Buffer<Result> results(*device_, values.size());
    const double ours = milliseconds([&] {
      scan(*device_, values, results.view(), {operation, exclusive});
      device_->synchronize();
    });
    check_answer(name, is_scan(*device_, values, std::as_const(results).view(), operation, exclusive));
    report(
        name, ours, bytes_of(values).size() + bytes_of(results.view()).size(),
        {{.name = peer_name, .value = milliseconds(peer_scan(*device_, values, results.view(), operation))}});
  }

  /// The limit counts the flags, what is kept, and the 64-byte lines of values that hold any of it.
  template <class T>
  void time_compact(const char* name, unsigned percent) {
    constexpr int line = 64;
    const Buffer<T> values = make<T>();
    Buffer<std::uint8_t> flags(*device_, size);
    fill_flags(*device_, flags.view(), percent);
    Buffer<T> kept(*device_, size);
    std::int64_t count = 0;
    const double ours =
        milliseconds([&] { count = compact(*device_, values.view(), flags.view(), kept.view()); });
    check_answer(name, is_compaction(*device_, values.view(), flags.view(),
                                     std::as_const(kept).view().subview(0, count)));
    const auto peer = peer_compact(*device_, values.view(), flags.view(), kept.view());
    report(name, ours,
           size + line * count_touched(*device_, flags.view(), line / sizeof(T)) + count * sizeof(T),
           {{.name = peer_name,
             .value = milliseconds([&] { check_answer("the peer's count", peer(), count); })}});
  }

  void time_top_k(const std::string& name, Spread spread, std::initializer_list<int> counts) {
    const Buffer<float> values = make<float>(spread);
    for (const int k : counts) {
      Buffer<float> best(*device_, k);
      Buffer<std::int64_t> indices(*device_, k);
      const double ours = milliseconds([&] {
        top_k(*device_, values.view(), best.view(), indices.view());
        device_->synchronize();
      });
      check_answer(name, is_top(*device_, values.view(), best.view(), indices.view()));
      std::vector<Peer> peers;
      if constexpr (!on_gpu) {
        const std::vector<float> found = best.download();
        const auto peer = [&] {
          check_answer("the peer differs", peer_top_k(*device_, values.view(), k) == found);
        };
        peers.push_back({.name = "std::partial_sort_copy", .value = milliseconds(peer)});
      }
      report(name + ", k = " + std::to_string(k), ours, bytes_of(values.view()).size(), peers);
    }
  }

  /// Bytes read and written in a second.
  double time_copies() {
    constexpr int copies = 10;
    const Buffer<float> from = make<float>();
    Buffer<float> to(*device_, size);
    const auto copy = [&] {
      for (int round = 0; round < copies; ++round) {
        device_->copy(to.data(), from.data(), size * sizeof(float));
      }
      device_->synchronize();
    };
    return 2.0 * copies * size * sizeof(float) / trial_->time(copy);
  }

  template <class T>
  Buffer<T> make(Spread spread = Spread::uniform) {
    Buffer<T> values(*device_, size);
    fill_values(*device_, values.view(), spread);
    return values;
  }

  double milliseconds(const std::function<void()>& call) const {
    return 1000 * trial_->time(call, {.timed = on_gpu ? 21 : 5});
  }

  /// Beside the time in which a copy would read and write `bytes` in all.
  void report(std::string name, double value, std::int64_t bytes, std::vector<Peer> peers) {
    trial_->report(
        {.name = std::move(name),
         .value = value,
         .unit = "ms",
         .lower_is_better = true,
         .limit = Limit{.value = 1000 * static_cast<double>(bytes) / copy_rate_, .name = "at a copy's rate"},
         .peers = std::move(peers)});
  }

  Trial* trial_;
  Device* device_;
  double copy_rate_;
};

}  // namespace

std::vector<Benchmark> stream_benchmarks() {
  std::vector<Benchmark> benchmarks;
  for (const bool gpu : {false, true}) {
    const auto add = [&](const std::string& name, const std::string& summary, Primitive primitive) {
      const auto run = [=](Trial& trial) {
        Context context = gpu ? trial.gpu() : trial.cpu();
        kernel::dispatch(context.choose({}),
                         [&](auto& device) { Streams(trial, context, device).run(primitive); });
      };
      benchmarks.push_back({.name = (gpu ? "core/gpu/" : "core/cpu/") + name,
                            .summary = summary + (gpu ? " of 2^28 elements" : " of 2^26 elements"),
                            .run = run});
    };
    add("reduce", "Sums and maxima", Primitive::reduce);
    add("scan", "Running sums and maxima", Primitive::scan);
    add("compact", "Keeping the flagged", Primitive::compact);
    add("top-k", "The greatest k", Primitive::top_k);
  }
  return benchmarks;
}

}  // namespace headrace::bench
