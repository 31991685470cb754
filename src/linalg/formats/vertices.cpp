#include "linalg/formats/vertices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <utility>

#include "headrace/io/quoting.hpp"
#include "linalg/formats/fields.hpp"
#include "linalg/sparse/room.hpp"

namespace headrace::linalg {
namespace {

constexpr std::int64_t grain = 1 << 14;

}  // namespace

std::size_t NumberTable::home_of(std::int64_t number) const {
  // The first product alone leaves some arithmetic sequences in a few slots.
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  const std::uint64_t mixed = static_cast<std::uint64_t>(number) * golden_ratio;
  return (mixed ^ (mixed >> 32)) * golden_ratio >> (64 - bits_);
}

NumberTable::Slot& NumberTable::slot_of(std::int64_t number) {
  std::size_t place = home_of(number);
  while (slots_[place].index >= 0 && slots_[place].number != number) {
    place = (place + 1) & (slots_.size() - 1);
  }
  return slots_[place];
}

void NumberTable::grow() {
  ++bits_;
  for (const Slot& slot : std::exchange(slots_, large_zeros<Slot>(std::int64_t{1} << bits_))) {
    if (slot.index >= 0) {
      slot_of(slot.number) = slot;
    }
  }
}

void NumberTable::look_up(View<const std::int64_t> pairs, View<Triplet> edges) {
  constexpr std::int64_t ahead = 32;
  for (std::int64_t place = 0; place < pairs.size(); ++place) {
    if (2 * numbers_.size() >= slots_.size()) {
      grow();
    }
    __builtin_prefetch(&slots_[home_of(pairs[std::min(place + ahead, pairs.size() - 1)])]);
    Slot& slot = slot_of(pairs[place]);
    if (slot.index < 0) {
      slot = {.number = pairs[place], .index = static_cast<Index>(numbers_.size())};
      numbers_.push_back(slot.number);
    }
    (place % 2 == 0 ? edges[place / 2].row : edges[place / 2].column) = slot.index;
  }
}

EdgeCollector::EdgeCollector(CpuExecutor& cpu, std::string_view name, std::int64_t expected_edges)
    : cpu_(&cpu), place_{.name = name} {
  // It is a guess, so it must not be why a file is refused.
  reserve_large(edges_, std::min(expected_edges, cpu.available_memory() / std::int64_t{2 * sizeof(Triplet)}));
}

void EdgeCollector::add(EdgeBatch& batch) {
  const View<Triplet> edges = view_of(batch.edges);
  if (!batch.names.empty()) {
    change_to_names();
    for (std::int64_t edge = 0; edge < edges.size(); ++edge) {
      edges[edge].row = index_of(batch.names[2 * edge]);
      edges[edge].column = index_of(batch.names[2 * edge + 1]);
    }
  } else if (form_ == Form::names) {
    for (std::int64_t edge = 0; edge < edges.size(); ++edge) {
      const bool is_small = batch.numbers.empty();
      edges[edge].row = index_of(std::to_string(is_small ? edges[edge].row : batch.numbers[2 * edge]));
      edges[edge].column =
          index_of(std::to_string(is_small ? edges[edge].column : batch.numbers[2 * edge + 1]));
    }
  } else if (!batch.numbers.empty()) {
    change_to_numbers();
    table_.look_up(view_of(batch.numbers), edges);
  } else if (form_ == Form::numbers) {
    index_small_numbers(edges);
  } else {
    Index greatest = greatest_;
    for (const Triplet& edge : edges) {
      greatest = std::max({greatest, edge.row, edge.column});
    }
    greatest_ = greatest;
  }
  require_few_enough(std::max(names_.size(), table_.numbers().size()));
  make_room(*cpu_, edges_, edges.size(), place_.say("reading the edges"));
  edges_.insert(edges_.end(), edges.begin(), edges.end());
}

void EdgeCollector::require_few_enough(std::size_t vertices) const {
  if (std::cmp_greater(vertices, most_rows)) {
    place_.fail(fmt::format("the graph has more than {} vertices", most_rows));
  }
}

void EdgeCollector::index_small_numbers(View<Triplet> edges) {
  std::vector<std::int64_t> pairs;
  for (std::int64_t first = 0; first < edges.size(); first += grain) {
    cpu_->cancellation().throw_if_requested();
    const View<Triplet> some = edges.subview(first, std::min(grain, edges.size() - first));
    pairs.clear();
    for (const Triplet& edge : some) {
      pairs.push_back(edge.row);
      pairs.push_back(edge.column);
    }
    table_.look_up(view_of(pairs), some);
  }
}

void EdgeCollector::change_to_numbers() {
  if (form_ == Form::small_numbers) {
    index_small_numbers(view_of(edges_));
    form_ = Form::numbers;
  }
}

// The table has the numbers in the order of their first appearance, which is that of names too.
void EdgeCollector::change_to_names() {
  if (form_ != Form::names) {
    change_to_numbers();
    for (const std::int64_t number : table_.numbers()) {
      index_of(std::to_string(number));
    }
    table_ = {};
    form_ = Form::names;
  }
}

Index EdgeCollector::index_of(std::string_view name) {
  std::string meant;
  if (name.find('"') != std::string_view::npos) {
    meant = io::unescaped(name);
    name = meant;
  }
  if (const auto found = indices_.find(name); found != indices_.end()) {
    return found->second;
  }
  const auto index = static_cast<Index>(names_.size());
  indices_.emplace(names_.emplace_back(name), index);
  return index;
}

void EdgeCollector::renumber(const std::vector<Index>& ranks) {
  cpu_->parallel_for(std::ssize(edges_), grain, [&](std::int64_t begin, std::int64_t end) {
    for (Triplet& edge : view_of(edges_).subview(begin, end - begin)) {
      edge.row = ranks[edge.row];
      edge.column = ranks[edge.column];
    }
  });
}

std::vector<std::int64_t> EdgeCollector::rank_small_numbers() {
  std::vector<std::uint8_t> occurs = large_zeros<std::uint8_t>(std::int64_t{greatest_} + 1);
  const auto mark = [&](Index number) {
    // Looking first keeps the threads from taking cache lines from each other.
    const std::atomic_ref flag(occurs[number]);
    if (flag.load(std::memory_order_relaxed) == 0) {
      flag.store(1, std::memory_order_relaxed);
    }
  };
  cpu_->parallel_for(std::ssize(edges_), grain, [&](std::int64_t begin, std::int64_t end) {
    for (const Triplet& edge : view_of(edges_).subview(begin, end - begin)) {
      mark(edge.row);
      mark(edge.column);
    }
  });
  std::vector<std::int64_t> numbers;
  reserve_large(numbers, std::ranges::count(occurs, 1));
  for (std::int64_t number = 0; number <= greatest_; ++number) {
    if (occurs[number] != 0) {
      numbers.push_back(number);
    }
  }
  if (numbers.size() < occurs.size()) {
    std::vector<Index> ranks = large_zeros<Index>(std::ssize(occurs));
    for (std::size_t rank = 0; rank < numbers.size(); ++rank) {
      ranks[numbers[rank]] = static_cast<Index>(rank);
    }
    renumber(ranks);
  }
  return numbers;
}

std::vector<std::int64_t> EdgeCollector::rank_numbers() {
  change_to_numbers();
  const auto count = static_cast<Index>(table_.numbers().size());
  std::vector<std::pair<std::int64_t, Index>> sorted(count);
  for (Index index = 0; index < count; ++index) {
    sorted[index] = {table_.numbers()[index], index};
  }
  table_ = {};
  std::ranges::sort(sorted, {}, &std::pair<std::int64_t, Index>::first);
  std::vector<std::int64_t> numbers(count);
  std::vector<Index> ranks(count);
  for (Index rank = 0; rank < count; ++rank) {
    numbers[rank] = sorted[rank].first;
    ranks[sorted[rank].second] = rank;
  }
  renumber(ranks);
  return numbers;
}

std::int64_t EdgeCollector::finish(Contents& contents) {
  if (form_ == Form::names) {
    contents.names.assign(std::make_move_iterator(names_.begin()), std::make_move_iterator(names_.end()));
    return std::ssize(contents.names);
  }
  // An array with a place for every number is worth it while it is no larger than the edges.
  const bool is_dense = form_ == Form::small_numbers && greatest_ <= 3 * std::ssize(edges_);
  std::vector<std::int64_t> numbers = is_dense ? rank_small_numbers() : rank_numbers();
  const std::int64_t count = std::ssize(numbers);
  if (count > 0 && numbers.front() + (count - 1) == numbers.back()) {
    contents.first_number = numbers.front();
  } else {
    contents.numbers = std::move(numbers);
  }
  return count;
}

}  // namespace headrace::linalg
