#include "phylo/model/patterns.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <string>
#include <unordered_map>
#include <utility>

#include "headrace/core/error.hpp"

namespace headrace::phylo {
namespace {

StateSet all_of(int states) {
  return (StateSet{1} << states) - 1;
}

class PartBuilder {
 public:
  PartBuilder(int states, bool ordered) : part_{.states = states, .ordered = ordered} {}

  void add(const std::vector<StateSet>& column, double weight = 1) {
    StateSet constant = all_of(part_.states);
    key_.resize(column.size());
    for (std::size_t taxon = 0; taxon < column.size(); ++taxon) {
      key_[taxon] = static_cast<char>(code_of(column[taxon] & all_of(part_.states)));
      constant &= column[taxon];
    }
    const auto [place, is_new] = numbers_.try_emplace(key_, part_.patterns());
    if (is_new) {
      part_.weights.push_back(0);
      part_.constant_states.push_back(constant);
      columns_.push_back(&place->first);
    }
    part_.weights[place->second] += weight;
  }

  /// Frequent sets get low codes, so that most stretches of a row need only the start of a table.
  Part finish() {
    std::vector<int> by_use(uses_.size());
    std::iota(by_use.begin(), by_use.end(), 0);
    std::ranges::stable_sort(by_use, std::greater(), [&](int code) { return uses_[code]; });
    std::vector<std::uint8_t> renumbered(by_use.size());
    for (const int code : by_use) {
      renumbered[code] = static_cast<std::uint8_t>(part_.code_sets.size());
      part_.code_sets.push_back(sets_[code]);
    }
    part_.codes.resize(key_.size() * columns_.size());
    for (std::size_t pattern = 0; pattern < columns_.size(); ++pattern) {
      for (std::size_t taxon = 0; taxon < key_.size(); ++taxon) {
        part_.codes[taxon * columns_.size() + pattern] =
            renumbered[static_cast<unsigned char>((*columns_[pattern])[taxon])];
      }
    }
    return std::move(part_);
  }

 private:
  std::size_t code_of(StateSet set) {
    const std::size_t code = std::ranges::find(sets_, set) - sets_.begin();
    if (code == sets_.size()) {
      if (code == 256) {
        throw InputError("a division has more than 256 different sets of states in its cells");
      }
      sets_.push_back(set);
      uses_.push_back(0);
    }
    ++uses_[code];
    return code;
  }

  Part part_;
  std::vector<StateSet> sets_;
  std::vector<std::int64_t> uses_;
  std::string key_;
  std::unordered_map<std::string, int> numbers_;
  std::vector<const std::string*> columns_;
};

/// A morphological character has as many states as its highest symbol says.
int states_of(DataType type, const std::vector<StateSet>& column) {
  if (type != DataType::standard) {
    return type == DataType::protein ? 20 : (type == DataType::restriction ? 2 : 4);
  }
  StateSet seen = 0b11;
  for (const StateSet cell : column) {
    seen |= cell == any_state ? 0 : cell;
  }
  return static_cast<int>(std::bit_width(seen));
}

bool is_ruled_out(const std::vector<StateSet>& column, DataType type, int rule) {
  std::array<int, most_states> counts{};
  for (const StateSet cell : column) {
    if (std::has_single_bit(cell)) {
      ++counts[std::countr_zero(cell)];
    }
  }
  if (type == DataType::restriction) {
    return ((rule & coding::no_absence) != 0 && counts[1] == 0) ||
           ((rule & coding::no_presence) != 0 && counts[0] == 0) ||
           ((rule & coding::no_single_presence) != 0 && counts[1] == 1) ||
           ((rule & coding::no_single_absence) != 0 && counts[0] == 1);
  }
  const auto seen = std::ranges::count_if(counts, [](int count) { return count > 0; });
  const auto repeated = std::ranges::count_if(counts, [](int count) { return count > 1; });
  return seen < 2 ? (rule & coding::variable) != 0 : repeated < 2 && (rule & coding::no_singletons) != 0;
}

/// As in MrBayes they have two states, whatever the characters have.
Part unobservable_patterns(int taxa, int rule) {
  PartBuilder builder(2, false);
  for (const auto& [common, alone, singly] :
       {std::tuple(StateSet{1}, coding::no_absence, coding::no_single_presence),
        {2, coding::no_presence, coding::no_single_absence}}) {
    std::vector<StateSet> column(taxa, common);
    if ((rule & alone) != 0) {
      builder.add(column);
    }
    for (int taxon = 0; (rule & singly) != 0 && taxon < taxa; ++taxon) {
      column[taxon] = 3 - common;
      builder.add(column);
      column[taxon] = common;
    }
  }
  Part part = builder.finish();
  part.unobservable = true;
  return part;
}

}  // namespace

Patterns find_patterns(const Columns& columns) {
  Patterns patterns;
  std::map<std::pair<int, bool>, PartBuilder> builders;
  std::vector<StateSet> column(columns.taxa.size());
  for (const int character : columns.characters) {
    const DataType type = columns.alignment->types[character];
    std::ranges::transform(columns.taxa, column.begin(),
                           [&](int taxon) { return columns.alignment->rows[taxon][character]; });
    if (columns.coding != coding::all && is_ruled_out(column, type, columns.coding)) {
      patterns.left_out.push_back(character);
      continue;
    }
    const int states = states_of(type, column);
    const bool ordered = type == DataType::standard && states > 2 && (*columns.ordered)[character];
    builders.try_emplace({states, ordered}, states, ordered).first->second.add(column);
    ++patterns.characters;
  }
  for (auto& [shape, builder] : builders) {
    patterns.parts.push_back(builder.finish());
  }
  if (columns.coding != coding::all && patterns.characters > 0) {
    patterns.parts.push_back(unobservable_patterns(static_cast<int>(column.size()), columns.coding));
  }
  return patterns;
}

std::vector<double> count_states(const Part& part, double for_unknown) {
  std::vector<double> uses(part.code_sets.size());
  for (std::size_t cell = 0; cell < part.codes.size(); ++cell) {
    uses[part.codes[cell]] += part.weights[cell % part.weights.size()];
  }
  std::vector<double> counts(part.states);
  for (std::size_t code = 0; code < uses.size(); ++code) {
    const StateSet set = part.code_sets[code];
    for (int state = 0; state < part.states; ++state) {
      counts[state] += set == all_of(part.states) ? for_unknown * uses[code]
                                                  : (set >> state & 1) * uses[code] / std::popcount(set);
    }
  }
  return counts;
}

}  // namespace headrace::phylo
