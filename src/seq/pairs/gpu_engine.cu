// Tasks on a GPU: cut them into squads, and launch as many at a time as the scratch memory holds.
#include <algorithm>
#include <bit>
#include <utility>

#include "headrace/core/buffer.hpp"
#include "headrace/core/pinned_buffer.hpp"
#include "headrace/kernel/room.hpp"
#include "seq/pairs/gpu_fill.cuh"

namespace headrace::seq::pairs {
namespace {

constexpr std::int64_t most_scratch_bytes = std::int64_t{2} << 30;

/// An array on the GPU, and its copy on the host.
template <class T>
struct Mirrored {
  PinnedBuffer<T> host;
  Buffer<T> device;

  void make_room(GpuExecutor& gpu, std::int64_t size) {
    kernel::make_room(gpu, host, size);
    kernel::make_room(gpu, device, size);
  }
  void queue_upload(std::int64_t size) { host.queue_upload(device.view().subview(0, size)); }
  void queue_download(std::int64_t size) { host.queue_download(device.view().subview(0, size)); }

  void send(GpuExecutor& gpu, std::span<const T> values) {
    make_room(gpu, std::ssize(values));
    std::ranges::copy(values, host.data());
    queue_upload(std::ssize(values));
  }
};

int cell_bytes_for(const Rules& rules) {
  if (rules.score_only) {
    return 0;
  }
  return largest_shortfall(rules) <= UINT8_MAX ? 1 : 4;
}

/// A larger team ends sooner and needs less memory for each thread, but idles as it enters and leaves a band.
int team_bits_for(const Task& task) {
  constexpr int cells_per_thread = 1 << 15;
  const int width = task.band().width();
  const int cells = task.rows * std::min<int>(width, task.columns);
  const int team = std::min({2 * cells / cells_per_thread, GpuStaircase::strips(task.rows),
                             width / gpu_strip_rows, kernel::warp_size});
  return std::bit_width(static_cast<unsigned>(std::max(team, 1))) - 1;
}

class GpuEngine final : public Engine {
 public:
  GpuEngine(GpuExecutor& gpu, const EngineSetup& setup)
      : gpu_(gpu),
        setup_(setup),
        cell_bytes_(cell_bytes_for(setup.rules)),
        most_scratch_(std::min(gpu.available_memory() / setup.sharers / 3, most_scratch_bytes) /
                      std::int64_t{sizeof(uint4)}),
        table_(gpu, View<const PairTable>(setup.table, 1)) {}

  std::uint8_t* room_for_codes(std::int64_t size) override {
    // A run that was cancelled may still be reading.
    gpu_.synchronize();
    codes_.make_room(gpu_, size);
    unsent_codes_ = size;
    return codes_.host.data();
  }

  std::span<const Found> run(std::span<const Task> tasks, std::vector<std::uint32_t>& runs) override {
    codes_.queue_upload(std::exchange(unsent_codes_, 0));
    tasks_.send(gpu_, tasks);
    const Needs needs = plan(tasks);
    squads_.send(gpu_, planned_);
    kernel::make_room(gpu_, scratch_, needs.scratch, most_scratch_);
    kernel::make_room(gpu_, runs_.device, needs.runs + 1);
    found_.make_room(gpu_, std::ssize(tasks));
    gpu_.fill(runs_.device.data(), 0, sizeof(std::uint32_t));
    launch_all();
    found_.queue_download(std::ssize(tasks));
    const std::span<const std::uint32_t> new_runs = download_runs(std::ssize(tasks));

    const std::span<Found> found(found_.host.data(), tasks.size());
    for (const int task : declined_) {
      found[task] = {};
    }
    for (Found& one : found) {
      one.first_run += static_cast<std::uint32_t>(runs.size());
    }
    runs.insert(runs.end(), new_runs.begin(), new_runs.end());
    return found;
  }

 private:
  struct Needs {
    std::int64_t scratch = 0;
    std::int64_t runs = 0;
  };

  Needs plan(std::span<const Task> tasks) {
    planned_.clear();
    declined_.clear();
    Needs needs;
    std::int64_t used = 0;
    for (int first = 0; first < std::ssize(tasks);) {
      Squad squad{.first_task = first, .team_bits = team_bits_for(tasks[first])};
      squad.tasks = std::min<int>(squad.teams(), std::ssize(tasks) - first);
      const Hull hull(tasks.subspan(first, squad.tasks));
      squad.passes = ceil_div(GpuStaircase::strips(hull.rows), squad.team());
      squad.staircase = {.band = hull.band, .columns = hull.columns};
      const std::int64_t units = squad.units(cell_bytes_);
      if (units > most_scratch_ ||
          setup_.rules.score_range(hull.rows + gpu_strip_rows, hull.columns) >= gpu_score_range) {
        declined_.push_back(first++);
        continue;
      }
      // A squad at the start of the scratch begins a new launch.
      squad.scratch = used + units <= most_scratch_ ? used : 0;
      used = squad.scratch + units;
      needs.scratch = std::max(needs.scratch, used);
      needs.runs += setup_.rules.score_only ? 0 : squad.tasks * (2 * std::min(hull.rows, hull.columns) + 2);
      planned_.push_back(squad);
      first += squad.tasks;
    }
    return needs;
  }

  void launch_all() {
    for (auto first = planned_.begin(); first != planned_.end();) {
      const auto end =
          std::find_if(first + 1, planned_.end(), [](const Squad& squad) { return squad.scratch == 0; });
      if (first != planned_.begin()) {
        wait();
      }
      const FillArguments arguments{
          .rules = setup_.rules,
          .operands = Operands::of(setup_.rules),
          .cell_bytes = cell_bytes_,
          .table = table_.data(),
          .codes = codes_.device.data(),
          .tasks = tasks_.device.data(),
          .squads = squads_.device.view().subview(first - planned_.begin(), end - first),
          .scratch = scratch_.data(),
          .found = found_.device.data(),
          .run_count = runs_.device.data(),
          .runs = runs_.device.data() + 1};
      kernel::launch(gpu_, setup_.rules.local ? fill_and_walk<true> : fill_and_walk<false>,
                     {.blocks = ceil_div((end - first) * kernel::warp_size, fill_threads),
                      .threads = fill_threads,
                      .shared_bytes = SharedScores::bytes},
                     arguments);
      first = end;
    }
  }

  /// The list opens with its length. A guess at that mostly saves a second wait.
  std::span<const std::uint32_t> download_runs(std::int64_t tasks) {
    constexpr std::int64_t usual_runs = 12;
    const auto fetch = [this](std::int64_t size) {
      kernel::make_room(gpu_, runs_.host, size);
      runs_.queue_download(size);
      wait();
    };
    const std::int64_t guess = std::min(1 + usual_runs * tasks, runs_.device.size());
    fetch(guess);
    const std::uint32_t count = runs_.host.data()[0];
    if (count + 1 > guess) {
      fetch(count + 1);
    }
    return {runs_.host.data() + 1, count};
  }

  void wait() {
    gpu_.synchronize();
    setup_.cancellation.throw_if_requested();
  }

  GpuExecutor& gpu_;
  EngineSetup setup_;
  int cell_bytes_;
  std::int64_t most_scratch_;
  Buffer<PairTable> table_;
  Mirrored<std::uint8_t> codes_;
  std::int64_t unsent_codes_ = 0;
  Mirrored<Task> tasks_;
  std::vector<Squad> planned_;
  std::vector<int> declined_;
  Mirrored<Squad> squads_;
  Buffer<uint4> scratch_;
  Mirrored<Found> found_;
  Mirrored<std::uint32_t> runs_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(GpuExecutor& gpu, const EngineSetup& setup) {
  return std::make_unique<GpuEngine>(gpu, setup);
}

}  // namespace headrace::seq::pairs
