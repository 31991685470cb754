#include "phylo/mcmc/parsimony.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <span>
#include <utility>

#include "headrace/core/integers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phylo/mcmc/parsimony.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#ifndef HEADRACE_PHYLO_PARSIMONY
#define HEADRACE_PHYLO_PARSIMONY
namespace headrace::phylo {
namespace {

constexpr int words_together = 4;

struct Search {
  const ParsimonyData* data;
  int window;
  const Tree* tree;
  std::uint64_t* sets;  ///< Room for two for each node.
};

}  // namespace
}  // namespace headrace::phylo
#endif

HWY_BEFORE_NAMESPACE();
namespace headrace::phylo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Word = std::uint64_t;
using Tag = hn::CappedTag<Word, words_together>;

class Fitch {
 public:
  explicit Fitch(const ParsimonyData& data) : states_(data.states()), words_(data.words()) {}

  /// The states that both allow, or if there are none those that either does.
  HWY_INLINE void join(const Word* left, const Word* right, Word* joined) const {
    for (int word = 0; word < words_; word += static_cast<int>(hn::Lanes(Tag()))) {
      const auto agree = shared(left, right, word);
      for (int at = word; at < states_ * words_; at += words_) {
        const auto one = hn::LoadU(Tag(), left + at);
        const auto other = hn::LoadU(Tag(), right + at);
        hn::StoreU(hn::Or(hn::And(one, other), hn::AndNot(agree, hn::Or(one, other))), Tag(), joined + at);
      }
    }
  }

  HWY_INLINE int changes(const Word* left, const Word* right) const {
    auto count = hn::Zero(Tag());
    for (int word = 0; word < words_; word += static_cast<int>(hn::Lanes(Tag()))) {
      count = hn::Add(count, hn::PopulationCount(hn::Not(shared(left, right, word))));
    }
    return static_cast<int>(hn::GetLane(hn::SumOfLanes(Tag(), count)));
  }

 private:
  HWY_INLINE hn::Vec<Tag> shared(const Word* left, const Word* right, int word) const {
    auto any = hn::Zero(Tag());
    for (int at = word; at < states_ * words_; at += words_) {
      any = hn::Or(any, hn::And(hn::LoadU(Tag(), left + at), hn::LoadU(Tag(), right + at)));
    }
    return any;
  }

  int states_;
  int words_;
};

/// Gives a side its first place, and with `moves` all the others that it keeps.
void find_places(const Search& search, Reconnections::Side& side, bool moves, double share, Random& random) {
  const Tree& tree = *search.tree;
  const Fitch fitch(*search.data);
  const std::int64_t size = std::int64_t{search.data->states()} * search.data->words();
  // For the node of an entry: the states of all beyond it, and those of the rest of its side.
  const auto own = [&](int entry) { return search.sets + 2 * size * tree.node_of(entry); };
  const auto beyond = [&](int entry) -> const Word* {
    return tree.is_tip(entry) ? search.data->tip(search.window, entry) : own(entry);
  };
  const auto behind = [&](int entry) { return own(entry) + size; };
  const auto add = [&](Place place, const Word* one, const Word* other) {
    fitch.join(one, other, &side.sets[side.places.size() * size]);
    side.places.push_back(place);
  };
  side.places.clear();
  side.sets.resize(std::max<std::size_t>(side.sets.size(), (side.entries.size() + 1) * size));
  if (tree.is_tip(side.port)) {
    add({}, beyond(side.port), beyond(side.port));
    return;
  }
  for (const int entry : std::views::reverse(side.entries)) {
    if (!tree.is_tip(entry)) {
      fitch.join(beyond(tree.mate(tree.next(entry))), beyond(tree.mate(tree.next(tree.next(entry)))),
                 own(entry));
    }
  }
  const int first = tree.mate(tree.next(side.port));
  const int second = tree.mate(tree.next(tree.next(side.port)));
  add({}, beyond(first), beyond(second));
  int forward = -1;
  for (const int entry : std::span(side.entries).first(moves ? side.entries.size() : 0)) {
    const bool is_top = entry == first || entry == second;
    forward = is_top ? tree.mate(entry) : forward;
    if (tree.is_tip(entry)) {
      continue;
    }
    const Word* const rest = is_top ? beyond(entry == first ? second : first) : behind(entry);
    for (const int port : {tree.next(entry), tree.next(tree.next(entry))}) {
      const int child = tree.mate(port);
      fitch.join(rest, beyond(tree.mate(tree.third(entry, port))), behind(child));
      if (share >= 1 || random.uniform() < share) {
        add({forward, port}, behind(child), beyond(child));
      }
    }
  }
}

void count_changes(const ParsimonyData& data, const std::array<Reconnections::Side, 2>& sides,
                   std::vector<int>& changes) {
  const Fitch fitch(data);
  const std::size_t size = std::int64_t{data.states()} * data.words();
  changes.clear();
  for (std::size_t far = 0; far < sides[1].places.size(); ++far) {
    for (std::size_t near = 0; near < sides[0].places.size(); ++near) {
      changes.push_back(fitch.changes(&sides[0].sets[near * size], &sides[1].sets[far * size]));
    }
  }
}

}  // namespace
}  // namespace headrace::phylo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::phylo {
namespace {

HWY_EXPORT(find_places);
HWY_EXPORT(count_changes);

/// Whether two states each belong to two taxa.
bool is_informative(const Part& part, int pattern, int taxa) {
  StateSet once = 0;
  StateSet twice = 0;
  for (std::int64_t taxon = 0; taxon < taxa; ++taxon) {
    if (const StateSet set = part.code_sets[part.codes[taxon * part.patterns() + pattern]];
        std::has_single_bit(set)) {
      twice |= once & set;
      once |= set;
    }
  }
  return std::popcount(twice) > 1;
}

}  // namespace

ParsimonyData::ParsimonyData(const Analysis& analysis, int topology) : taxa_(analysis.taxon_count()) {
  std::vector<std::pair<const Part*, int>> columns;
  for (const Part& part : analysis.parts) {
    if (part.unobservable || analysis.trees[analysis.divisions[part.division].tree].topology != topology) {
      continue;
    }
    states_ = std::max(states_, part.states);
    for (int pattern = 0; pattern < part.patterns(); ++pattern) {
      if (is_informative(part, pattern, taxa_)) {
        columns.insert(columns.end(), static_cast<std::size_t>(part.weights[pattern]), {&part, pattern});
      }
    }
  }
  Random random(0, 0);
  for (auto left = static_cast<int>(columns.size()); left > 1; --left) {
    std::swap(columns[random.below(left)], columns[left - 1]);
  }
  constexpr std::int64_t most_columns = 2048;
  constexpr std::int64_t most_windows = 32;
  columns.resize(std::min<std::size_t>(columns.size(), most_columns * most_windows));
  windows_ = static_cast<int>(std::max<std::int64_t>(ceil_div(std::ssize(columns), most_columns), 1));
  words_ = static_cast<int>(
      round_up(std::max<std::int64_t>(ceil_div(std::ssize(columns), 64 * windows_), 1), words_together));
  // A column that allows every state adds no change.
  bits_.assign(std::int64_t{windows_} * taxa_ * states_ * words_, ~std::uint64_t{0});
  for (std::int64_t taxon = 0; taxon < taxa_; ++taxon) {
    for (std::int64_t index = 0; index < std::ssize(columns); ++index) {
      const auto [part, pattern] = columns[index];
      const StateSet set = part->code_sets[part->codes[taxon * part->patterns() + pattern]];
      const std::int64_t bit = index / windows_;
      std::uint64_t* const word = &bits_[(index % windows_ * taxa_ + taxon) * states_ * words_ + bit / 64];
      for (int state = 0; state < states_; ++state) {
        word[state * words_] ^= std::uint64_t{~set >> state & 1} << (bit % 64);
      }
    }
  }
}

void Reconnections::find(const ParsimonyData& data, const Tree& tree, int port, bool both_ends,
                         Random& random) {
  sides_[0].port = port;
  sides_[1].port = tree.mate(port);
  for (Side& side : sides_) {
    side.entries.clear();
    if (!tree.is_tip(side.port)) {
      tree.list_beyond(tree.next(side.port), side.entries);
      tree.list_beyond(tree.next(tree.next(side.port)), side.entries);
    }
  }
  sets_.resize(
      std::max<std::size_t>(sets_.size(), 2 * std::int64_t{tree.nodes()} * data.states() * data.words()));
  const Search search{&data, random.below(data.windows()), &tree, sets_.data()};
  // This keeps a large tree's proposals cheap beside their likelihoods.
  constexpr double most_ways = 2048;
  const auto ways = static_cast<double>(sides_[0].entries.size() * sides_[1].entries.size());
  const int larger = sides_[1].entries.size() > sides_[0].entries.size() ? 1 : 0;
  for (int end = 0; end < 2; ++end) {
    HWY_DYNAMIC_DISPATCH(find_places)(search, sides_[end], end == 0 || both_ends,
                                      both_ends && end == larger && ways > most_ways ? most_ways / ways : 1,
                                      random);
  }
  HWY_DYNAMIC_DISPATCH(count_changes)(data, sides_, changes_);
}

void Reconnections::apply(std::size_t way, Tree& tree) const {
  for (const Side& side : sides_) {
    if (const Place place = side.places[way % side.places.size()]; place.target >= 0) {
      tree.regraft(side.port, place.forward, place.target);
    }
    way /= side.places.size();
  }
}

}  // namespace headrace::phylo
#endif
