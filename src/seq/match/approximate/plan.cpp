#include "seq/match/approximate/plan.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string_view>

#include "headrace/core/error.hpp"
#include "headrace/core/integers.hpp"

namespace headrace::seq::match::approximate {
namespace {

/// Keeps a group's marks in a core's cache. The patterns with seeds are one group, however many.
constexpr std::size_t most_members = 512;
/// Leaves room for sums of lengths in 32 bits.
constexpr std::size_t longest_pattern = std::size_t{1} << 28;
/// 256 MiB of them.
constexpr double most_seeds = 1 << 25;

void add_masks(Plan& plan, std::string_view pattern, const LetterTable& table) {
  const auto length = static_cast<std::int32_t>(pattern.size());
  const PatternEntry entry{
      .first_mask = std::ssize(plan.masks), .length = length, .blocks = ceil_div(length, block_rows)};
  plan.entries.push_back(entry);
  plan.longest = std::max(plan.longest, length);
  plan.masks.resize(plan.masks.size() + std::size_t{1} * table.class_count() * entry.blocks);
  std::uint64_t* const masks = plan.masks.data() + entry.first_mask;
  int row = entry.blocks * block_rows - length;
  for (std::int64_t index = 0; index < table.class_count(); ++index) {
    masks[index * entry.blocks] = (std::uint64_t{1} << row) - 1;
  }
  for (const char letter : pattern) {
    for (const std::int64_t index : table[letter].classes) {
      masks[index * entry.blocks + row / block_rows] |= std::uint64_t{1} << (row % block_rows);
    }
    ++row;
  }
}

LaneMasks lane_masks_of(std::string_view letters, int bits, const LetterTable& table) {
  LaneMasks masks{};
  for (int nibble = 0; nibble < nibble_values; ++nibble) {
    int row = bits - static_cast<int>(letters.size());
    masks.by_nibble[nibble] = (std::uint64_t{1} << row) - 1;
    for (const char letter : letters) {
      masks.by_nibble[nibble] |= std::uint64_t{table[letter].nibbles >> nibble & 1} << row++;
    }
  }
  return masks;
}

/// Seeds go to the patterns that gain by them, if together these gain more than the lookups cost.
std::vector<Layout> choose_layouts(const std::vector<std::string>& patterns, LayoutChooser& chooser,
                                   ApproximateMethod method) {
  std::vector<Layout> plain;
  std::vector<Layout> seeded;
  double gain = 0;
  double seeds = 0;
  for (const std::string& pattern : patterns) {
    chooser.study(pattern);
    plain.push_back(chooser.best_without_seeds());
    const std::optional<Layout> layout = chooser.best_with_seeds();
    const bool wanted = layout && seeds + layout->seeds <= most_seeds &&
                        (method == ApproximateMethod::filter || layout->cycles < plain.back().cycles);
    seeded.push_back(wanted ? *layout : plain.back());
    gain += plain.back().cycles - seeded.back().cycles;
    seeds += seeded.back().seeds;
  }
  if (method == ApproximateMethod::filter ||
      (method == ApproximateMethod::fastest && gain > seed_scan_cycles)) {
    return seeded;
  }
  return plain;
}

std::vector<Group> make_groups(const std::vector<std::string>& patterns, LayoutChooser& chooser,
                               const std::vector<Layout>& layouts) {
  std::vector<Group> groups;
  std::map<Filter, std::size_t> open;
  for (std::int32_t index = 0; index < std::ssize(patterns); ++index) {
    const Layout& layout = layouts[index];
    const bool seeds = layout.filter == Filter::seeds;
    if (!open.contains(layout.filter) ||
        (!seeds && groups[open[layout.filter]].members.size() == most_members)) {
      open[layout.filter] = groups.size();
      groups.push_back({.filter = layout.filter, .cycles = seeds ? seed_scan_cycles : 0});
    }
    Group& group = groups[open[layout.filter]];
    chooser.study(patterns[index]);
    for (Piece piece : chooser.pieces(layout)) {
      piece.member = static_cast<std::int32_t>(group.members.size());
      group.pieces.push_back(piece);
      group.lead = std::max(group.lead, piece.tail + piece.slack);
    }
    group.members.push_back(index);
    group.cycles += layout.cycles;
  }
  return groups;
}

void add_filter_tables(Group& group, const std::vector<std::string>& patterns, const LetterTable& table,
                       Metric metric) {
  std::vector<std::string_view> letters;
  for (const Piece& piece : group.pieces) {
    const std::string_view pattern = patterns[group.members[piece.member]];
    letters.push_back(pattern.substr(pattern.size() - piece.tail - piece.length, piece.length));
  }
  if (group.filter == Filter::seeds) {
    group.seeds = make_seed_table(group.pieces, letters, table, metric);
    return;
  }
  for (const std::string_view piece : letters) {
    group.lane_masks.push_back(lane_masks_of(piece, lane_bits(group.filter), table));
  }
}

}  // namespace

Plan make_plan(const std::vector<std::string>& patterns, LetterRule rule, Metric metric, int errors,
               ApproximateMethod method) {
  narrow<std::int32_t>(patterns.size(), "the number of patterns");
  const LetterTable table(patterns, rule);
  Plan plan{.metric = metric, .errors = errors, .classes = table.classes()};
  for (const std::string& pattern : patterns) {
    if (pattern.size() > longest_pattern) {
      throw InputError("a pattern is longer than the limit of " + std::to_string(longest_pattern) +
                       " letters");
    }
    add_masks(plan, pattern, table);
  }
  LayoutChooser chooser(table, metric, errors);
  plan.groups = make_groups(patterns, chooser, choose_layouts(patterns, chooser, method));
  for (Group& group : plan.groups) {
    add_filter_tables(group, patterns, table, metric);
  }
  return plan;
}

}  // namespace headrace::seq::match::approximate
