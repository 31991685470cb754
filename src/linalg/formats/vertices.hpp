// Numbering the vertices of an edge list.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "linalg/formats/contents.hpp"

namespace headrace::linalg {

/// The edges of some lines. If their ids are not all small numbers, then `numbers` or `names` has two for
/// each edge, and the triplets have only the weights.
struct EdgeBatch {
  std::vector<Triplet> edges{};
  std::vector<std::int64_t> numbers{};
  std::vector<std::string_view> names{};
};

/// Gives each different number the next index.
class NumberTable {
 public:
  /// Sets the rows and columns of the edges from their pairs of numbers.
  void look_up(View<const std::int64_t> pairs, View<Triplet> edges);
  const std::vector<std::int64_t>& numbers() const { return numbers_; }

 private:
  struct Slot {
    std::int64_t number = 0;
    Index index = -1;
  };

  std::size_t home_of(std::int64_t number) const;
  Slot& slot_of(std::int64_t number);
  void grow();

  int bits_ = 4;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << bits_);
  std::vector<std::int64_t> numbers_;
};

/// Gathers edges. Their ids are kept in the cheapest form that fits all so far: as they are, as indices into
/// a table of numbers, or as indices into one of names.
class EdgeCollector {
 public:
  EdgeCollector(CpuExecutor& cpu, std::string_view name, std::int64_t expected_edges);

  void add(EdgeBatch& batch);

  /// Gives the edges their last indices, and `contents` what the vertices are called. Returns their number.
  std::int64_t finish(Contents& contents);
  View<const Triplet> edges() const { return view_of(edges_); }

 private:
  enum class Form : std::uint8_t { small_numbers, numbers, names };

  void index_small_numbers(View<Triplet> edges);
  void change_to_numbers();
  void change_to_names();
  Index index_of(std::string_view name);
  void require_few_enough(std::size_t vertices) const;
  std::vector<std::int64_t> rank_small_numbers();
  std::vector<std::int64_t> rank_numbers();
  void renumber(const std::vector<Index>& ranks);

  CpuExecutor* cpu_;
  Place place_;
  Form form_ = Form::small_numbers;
  Index greatest_ = 0;  ///< Of the small numbers.
  std::vector<Triplet> edges_;
  NumberTable table_;
  std::deque<std::string> names_;  ///< They stay where they are, for the keys below.
  std::unordered_map<std::string_view, Index> indices_;
};

}  // namespace headrace::linalg
