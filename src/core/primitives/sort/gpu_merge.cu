// A merge sort for segments of any mix of sizes, and for arrays too small to be worth a radix sort.
#include <algorithm>
#include <utility>

#include "core/primitives/sort/gpu_methods.hpp"
#include "core/primitives/sort/gpu_tiles.cuh"

namespace headrace::sorting {
namespace {

Shelves lay_out(const Tally& pieces, Piece* list) {
  Shelves shelved{.list = list, .begins = {}};
  for (int shelf = 0; shelf < rest_shelf; ++shelf) {
    shelved.begins[shelf + 1] = shelved.begins[shelf] + static_cast<std::int64_t>(pieces.of[shelf]);
  }
  return shelved;
}

template <class Format>
void sort_shelves(GpuExecutor& gpu, Job<typename Format::Word> job, const Shelves& shelved, int most_tiles) {
  using Item = typename Format::Item;
  kernel::LaunchShape shape{.blocks = 0, .threads = tile_threads, .shared_bytes = tile_shared_bytes<Format>};
  for (int shelf = 0; shelf <= tile_shelf; ++shelf) {
    shape.blocks += blocks_for(shelved, shelf);
  }
  if (shape.blocks == 0) {
    return;
  }
  // Keys alone are all read before their segment is written.
  const auto copies = job.keys_alone() ? InputCopies<typename Format::Word>{} : set_inputs_apart(gpu, job);
  Buffer<Item> runs(gpu, shelved.size(tile_shelf) * tile_items<Format>);
  Buffer<Item> merged(gpu, most_tiles > 2 ? runs.size() : 0);
  kernel::launch(gpu, sort_tiles<Format>, shape, job, shelved, runs.data());
  shape.blocks = shelved.size(tile_shelf);
  for (int tiles = 1; tiles < most_tiles; tiles *= 2) {
    kernel::launch(gpu, merge_tiles<Format>, shape, job, shelved, tiles * tile_items<Format>, runs.data(),
                   merged.data());
    std::swap(runs, merged);
  }
}

template <class Format>
void sort_array(GpuExecutor& gpu, const Job<typename Format::Word>& job) {
  const Shelving shelving{.per_thread = Format::per_thread, .longest = job.size()};
  const int tiles = shelving.pieces_of(job.size());
  Tally pieces{};
  pieces.of[shelving.shelf_of(job.size())] = tiles;
  sort_shelves<Format>(gpu, job, lay_out(pieces, nullptr), tiles);
}

template <class Format>
std::vector<Segment> sort_segments(GpuExecutor& gpu, const Job<typename Format::Word>& job,
                                   View<const std::int64_t> offsets, std::int64_t longest) {
  const Shelving shelving{.per_thread = Format::per_thread, .longest = longest};
  // One for each kernel, so that one fill clears both.
  Buffer<Census> counters(gpu, 2);
  counters.fill_bytes(0);
  kernel::launch(gpu, count_pieces, shelving_shape(offsets), offsets, job.size(), shelving, counters.data());
  const Census census = counters.download().front();
  if (census.bad_from_end != 0) {
    refuse_offset(gpu, offsets, offsets.size() - static_cast<std::int64_t>(census.bad_from_end), job.size());
  }

  Shelves shelved = lay_out(census.pieces, nullptr);
  Buffer<Piece> list(gpu, shelved.begins[rest_shelf]);
  Buffer<Segment> rest(gpu, static_cast<std::int64_t>(census.pieces.of[rest_shelf]));
  shelved.list = list.data();
  kernel::launch(gpu, list_pieces, shelving_shape(offsets), offsets, shelving, &counters.data()[1].pieces,
                 shelved, rest.view());
  std::vector<Segment> left = rest.download();
  sort_shelves<Format>(gpu, job, shelved, static_cast<int>(census.most_tiles));
  return left;
}

}  // namespace

template <class Word>
void merge_sort(GpuExecutor& gpu, const Job<Word>& job) {
  if (job.keys_alone()) {
    sort_array<KeysAlone<Word>>(gpu, job);
  } else {
    sort_array<KeysWithIndices<Word>>(gpu, job);
  }
}

template <class Word>
std::vector<Segment> merge_sort_segments(GpuExecutor& gpu, const Job<Word>& job,
                                         View<const std::int64_t> offsets, std::int64_t longest) {
  return job.keys_alone() ? sort_segments<KeysAlone<Word>>(gpu, job, offsets, longest)
                          : sort_segments<KeysWithIndices<Word>>(gpu, job, offsets, longest);
}

template void merge_sort(GpuExecutor&, const Job<std::uint32_t>&);
template void merge_sort(GpuExecutor&, const Job<std::uint64_t>&);
template std::vector<Segment> merge_sort_segments(GpuExecutor&, const Job<std::uint32_t>&,
                                                  View<const std::int64_t>, std::int64_t);
template std::vector<Segment> merge_sort_segments(GpuExecutor&, const Job<std::uint64_t>&,
                                                  View<const std::int64_t>, std::int64_t);

}  // namespace headrace::sorting
