#include "linalg/sparse/pattern.hpp"

#include <cstdint>

#include "headrace/core/compact.hpp"
#include "headrace/core/sort.hpp"
#include "headrace/kernel/hash.hpp"
#include "linalg/sparse/first_found.hpp"
#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

/// Calls `take(column)` for each block of a row of blocks, in rising order.
template <class Take>
HEADRACE_KERNEL void walk_blocks(const Pattern& pattern, int block, std::int64_t block_row,
                                 const Take& take) {
  const std::int64_t first = block_row * block;
  const int rows = static_cast<int>(std::min<std::int64_t>(block, pattern.rows - first));
  // Further rows, of blocks that are seldom so large, are searched anew for each block.
  constexpr int most_cursors = 8;
  Offset cursors[most_cursors];
  for (int row = 0; row < rows && row < most_cursors; ++row) {
    cursors[row] = pattern.offsets[first + row];
  }
  for (std::int64_t from = 0;;) {
    Index least = INT32_MAX;
    for (int row = 0; row < rows; ++row) {
      const Offset end = pattern.offsets[first + row + 1];
      Offset place = 0;
      if (row < most_cursors) {
        for (place = cursors[row]; place < end && pattern.indices[place] < from;) {
          ++place;
        }
        cursors[row] = place;
      } else {
        place = lower_bound(pattern.indices.data(), pattern.offsets[first + row], end, from);
      }
      least = place < end ? std::min(least, pattern.indices[place]) : least;
    }
    if (least == INT32_MAX) {
      return;
    }
    take(least / block);
    from = std::int64_t{least / block + 1} * block;
  }
}

HEADRACE_KERNEL Offset count_blocks(const Pattern& pattern, int block, std::int64_t block_row) {
  Offset count = 0;
  walk_blocks(pattern, block, block_row, [&count](Index) { ++count; });
  return count;
}

OwnedPattern with_room(Executor& executor, std::int64_t columns, Buffer<Offset> offsets) {
  const std::int64_t rows = offsets.size() - 1;
  Buffer<Index> indices(executor, element_of(executor, offsets, rows));
  return {rows, columns, std::move(offsets), std::move(indices)};
}

/// Whether each block that has an entry is full.
bool has_full_blocks(ThisExecutor& device, const Pattern& pattern, int block) {
  if (pattern.rows % block != 0 || pattern.entries() % (block * block) != 0) {
    return false;
  }
  FirstFound found(device);
  const FirstFound::Link gap = found.link();
  for_each(device, pattern.rows, [=] HEADRACE_KERNEL(std::int64_t row) {
    const Offset length = pattern.offsets[row + 1] - pattern.offsets[row];
    if (length % block != 0 ||
        (row % block != 0 && length != pattern.offsets[row] - pattern.offsets[row - 1])) {
      gap.note(0);
    }
  });
  if (found.place()) {
    return false;
  }
  for_each_entry(device, pattern, [=] HEADRACE_KERNEL(Index row, Offset entry) {
    const auto place = static_cast<Index>(entry - pattern.offsets[row]);
    const Index left = pattern.indices[pattern.offsets[row - row % block] + place - place % block];
    if (pattern.indices[entry] != left - left % block + place % block) {
      gap.note(0);
    }
  });
  return !found.place();
}

/// That is the usual case, and needs no merging of rows.
OwnedPattern full_blocks_of(ThisExecutor& device, const Pattern& pattern, int block) {
  OwnedPattern blocks{pattern.rows / block,
                      ceil_div(pattern.columns, block),
                      {device, pattern.rows / block + 1},
                      {device, pattern.entries() / block / block}};
  const View<Offset> offsets = blocks.offsets.view();
  const View<Index> indices = blocks.indices.view();
  for_each(device, offsets.size(), [=] HEADRACE_KERNEL(std::int64_t row) {
    offsets[row] = pattern.offsets[row * block] / block / block;
  });
  for_each_entry(device, blocks.view(), [=] HEADRACE_KERNEL(Index row, Offset entry) {
    indices[entry] = pattern.indices[(offsets[row] * (block - 1) + entry) * block] / block;
  });
  return blocks;
}

}  // namespace

OwnedPattern blocks_of(ThisExecutor& device, const Pattern& pattern, int block) {
  if (has_full_blocks(device, pattern, block)) {
    return full_blocks_of(device, pattern, block);
  }
  OwnedPattern blocks = with_room(
      device, ceil_div(pattern.columns, block),
      offsets_of(device, ceil_div(pattern.rows, block),
                 [=] HEADRACE_KERNEL(std::int64_t row) { return count_blocks(pattern, block, row); }));
  const View<const Offset> offsets = blocks.offsets.view();
  const View<Index> indices = blocks.indices.view();
  for_each(device, blocks.rows, [=] HEADRACE_KERNEL(std::int64_t row) {
    Offset place = offsets[row];
    walk_blocks(pattern, block, row, [&](Index column) { indices[place++] = column; });
  });
  return blocks;
}

// An entry whose block has k of them stands for 1 / k of a block.
double fill_of_blocks(ThisExecutor& device, const Pattern& pattern, int block) {
  constexpr std::int64_t most_samples = 2048;
  const std::int64_t samples = std::min(most_samples, pattern.entries());
  SumSpace space(device);
  const Sums<1> blocks =
      total_of<1>(device, space, samples, [=] HEADRACE_KERNEL(std::int64_t sample, Sums<1>& sums) {
        const Offset entry = samples < most_samples
                                 ? sample
                                 : static_cast<Offset>(kernel::mix_bits(sample + 1) % pattern.entries());
        const std::int64_t top =
            (lower_bound(pattern.offsets.data(), 0, pattern.rows, entry + 1) - 1) / block * block;
        const std::int64_t left = pattern.indices[entry] / block * block;
        Offset count = 0;
        for (std::int64_t row = top; row < std::min(pattern.rows, top + block); ++row) {
          const Offset end = pattern.offsets[row + 1];
          const Offset first = lower_bound(pattern.indices.data(), pattern.offsets[row], end, left);
          count +=
              lower_bound(pattern.indices.data(), first, std::min(end, first + block), left + block) - first;
        }
        sums[0] += 1 / static_cast<double>(count);
      });
  return samples == 0 ? 0 : static_cast<double>(samples) / (blocks[0] * block * block);
}

OwnedPattern from_keys(ThisExecutor& device, std::int64_t rows, View<const std::int64_t> keys) {
  OwnedPattern square{rows, rows, {device, rows + 1}, {device, keys.size()}};
  const View<Offset> offsets = square.offsets.view();
  const View<Index> indices = square.indices.view();
  for_each(device, offsets.size(), [=] HEADRACE_KERNEL(std::int64_t row) {
    offsets[row] = lower_bound(keys.data(), 0, keys.size(), key_of(static_cast<Index>(row), 0));
  });
  for_each(device, keys.size(),
           [=] HEADRACE_KERNEL(std::int64_t entry) { indices[entry] = static_cast<Index>(keys[entry]); });
  return square;
}

OwnedPattern with_mirror(ThisExecutor& device, const Pattern& square) {
  Buffer<std::int64_t> pairs(device, 2 * square.entries());
  const View<std::int64_t> keys = pairs.view();
  for_each_entry(device, square, [=] HEADRACE_KERNEL(Index row, Offset entry) {
    keys[2 * entry] = key_of(row, square.indices[entry]);
    keys[2 * entry + 1] = key_of(square.indices[entry], row);
  });
  sort<std::int64_t>(device, keys, keys);

  Buffer<std::uint8_t> flags(device, keys.size());
  const View<std::uint8_t> is_new = flags.view();
  for_each(device, keys.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    is_new[index] = index == 0 || keys[index] != keys[index - 1] ? 1 : 0;
  });
  Buffer<std::int64_t> distinct(device, count_flags(device, is_new));
  const View<std::int64_t> kept = distinct.view();
  compact<std::int64_t>(device, keys, is_new, kept);

  return from_keys(device, square.rows, kept);
}

OwnedPattern rearranged(ThisExecutor& device, const Pattern& pattern, View<const Index> rows,
                        Mapping places) {
  OwnedPattern result = with_room(device, pattern.columns,
                                  offsets_of(device, rows.size(), [=] HEADRACE_KERNEL(std::int64_t row) {
                                    return pattern.offsets[rows[row] + 1] - pattern.offsets[rows[row]];
                                  }));
  const View<const Offset> offsets = result.offsets.view();
  const View<Index> indices = result.indices.view();
  for_each_entry(device, result.view(), [=] HEADRACE_KERNEL(Index row, Offset entry) {
    indices[entry] = places(pattern.indices[pattern.offsets[rows[row]] + entry - offsets[row]]);
  });
  if (!places.list.empty()) {
    sort<Index>(device, indices, indices, {.segments = offsets});
  }
  return result;
}

Buffer<Index> count_in_columns(ThisExecutor& device, const Pattern& pattern) {
  Buffer<Index> result(device, pattern.columns);
  result.fill_bytes(0);
  const View<Index> counts = result.view();
  for_each(device, pattern.entries(),
           [=] HEADRACE_KERNEL(Offset entry) { kernel::atomic_add(counts[pattern.indices[entry]], 1); });
  return result;
}

Buffer<Index> falling_order(ThisExecutor& device, View<Index> counts) {
  Buffer<Index> order = composed(device, {}, {}, counts.size());
  sort_pairs<Index, Index>(device, counts, order.view(), counts, order.view(), {.order = Order::descending});
  return order;
}

Buffer<Index> inverse_of(ThisExecutor& device, View<const Index> permutation) {
  Buffer<Index> inverse(device, permutation.size());
  const View<Index> places = inverse.view();
  for_each(device, permutation.size(), [=] HEADRACE_KERNEL(std::int64_t place) {
    places[permutation[place]] = static_cast<Index>(place);
  });
  return inverse;
}

Buffer<Index> composed(ThisExecutor& device, Mapping first, Mapping second, std::int64_t size, int block) {
  Buffer<Index> result(device, size * block);
  const View<Index> list = result.view();
  for_each(device, list.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    const auto row = static_cast<Index>(index);
    list[index] = first(second(row / block)) * block + row % block;
  });
  return result;
}

template <Real T>
Buffer<T> placed(ThisExecutor& device, const SparseView<T>& matrix, Placement placement,
                 const Pattern& target) {
  const int block = placement.block;
  Buffer<T> result(device, target.entries() * block * block);
  if (block == 1 && target.indices.data() == matrix.pattern.indices.data() && result.size() > 0) {
    device.copy(result.data(), matrix.values.data(), sizeof(T) * result.size());
    return result;
  }
  if (result.size() > matrix.values.size()) {
    result.fill_bytes(0);
  }
  const View<T> values = result.view();
  for_each_entry(device, matrix.pattern, [=] HEADRACE_KERNEL(Index old_row, Offset entry) {
    const Index row = placement.rows(old_row);
    const Index column = placement.columns(matrix.pattern.indices[entry]);
    if (block == 1) {
      values[find_entry(target, row, column)] = matrix.values[entry];
    } else {
      const Offset place = find_entry(target, row / block, column / block);
      values[(place * block + row % block) * block + column % block] = matrix.values[entry];
    }
  });
  return result;
}

template Buffer<float> placed(ThisExecutor&, const SparseView<float>&, Placement, const Pattern&);
template Buffer<double> placed(ThisExecutor&, const SparseView<double>&, Placement, const Pattern&);

}  // namespace headrace::linalg
