// The tables for a set of patterns, in the host's memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "seq/match/engine.hpp"
#include "seq/match/exact/group.hpp"

namespace headrace::seq::match::exact {

class Tables {
 public:
  Tables(const std::vector<std::string>& patterns, LetterRule rule, ExactMethod method);

  Patterns patterns() const { return {.words = view_of(words_), .places = view_of(places_), .rule = rule_}; }
  const std::vector<Group>& groups() const { return groups_; }
  std::int64_t longest() const { return longest_; }

 private:
  void store(const std::vector<std::string>& patterns);

  LetterRule rule_;
  std::vector<Word> words_;
  std::vector<PatternPlace> places_;
  std::vector<Group> groups_;
  std::int64_t longest_ = 1;
};

}  // namespace headrace::seq::match::exact
