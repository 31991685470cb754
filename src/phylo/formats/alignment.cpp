#include "phylo/formats/alignment.hpp"

#include <algorithm>
#include <utility>

#include "headrace/io/nearest.hpp"
#include "headrace/io/text.hpp"

namespace headrace::phylo {
namespace {

void define(Alphabet& alphabet, char symbol, StateSet states) {
  alphabet[static_cast<unsigned char>(symbol)] = states;
  alphabet[static_cast<unsigned char>(io::lower_case({&symbol, 1}).front())] = states;
}

/// `codes` are words, each a symbol and then the states that it stands for. A symbol alone stands for all.
Alphabet make_alphabet(std::string_view states, std::string_view codes) {
  Alphabet alphabet{};
  for (std::size_t state = 0; state < states.size(); ++state) {
    define(alphabet, states[state], StateSet{1} << state);
  }
  for (std::string_view code = io::take_word(codes); !code.empty(); code = io::take_word(codes)) {
    StateSet set = code.size() == 1 ? any_state : 0;
    for (const char state : code.substr(1)) {
      set |= StateSet{1} << states.find(state);
    }
    define(alphabet, code.front(), set);
  }
  return alphabet;
}

std::string key_of(std::string_view name) {
  std::string key = io::lower_case(name);
  std::ranges::replace_if(key, io::is_blank, '_');
  return key;
}

}  // namespace

Alphabet alphabet_of(DataType type) {
  switch (family_of(type)) {
    case DataType::protein:
      return make_alphabet(amino_acids, "? - X * U O BND ZQE JIL");
    case DataType::standard:
      return make_alphabet("0123456789ABCDEFGHIJ", "? -");
    case DataType::restriction:
      return make_alphabet("01", "? -");
    default:
      return make_alphabet(nucleotides, "? - N X UT RAG YCT MAC KGT SCG WAT HACT BCGT VACG DAGT");
  }
}

bool Taxa::add(std::string name) {
  if (!numbers_.emplace(key_of(name), size()).second) {
    return false;
  }
  names_.push_back(std::move(name));
  return true;
}

std::optional<int> Taxa::find(std::string_view name) const {
  const auto found = numbers_.find(key_of(name));
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

std::string Taxa::guess(std::string_view name) const {
  std::vector<std::string> near = io::nearest(name, names_);
  near.resize(std::min<std::size_t>(near.size(), 3));
  return io::did_you_mean(near);
}

}  // namespace headrace::phylo
