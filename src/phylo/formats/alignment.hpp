#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace headrace::phylo {

enum class DataType : std::uint8_t { dna, rna, protein, standard, restriction };

inline constexpr std::array<std::string_view, 5> data_type_names{"dna", "rna", "protein", "standard",
                                                                 "restriction"};
inline constexpr std::string_view nucleotides = "ACGT";
inline constexpr std::string_view amino_acids = "ARNDCQEGHILKMFPSTWYV";
inline constexpr int most_states = 20;
inline constexpr int most_taxa = 20'000;

/// RNA has the models of DNA.
inline DataType family_of(DataType type) {
  return type == DataType::rna ? DataType::dna : type;
}

inline std::string_view name_of(DataType type) {
  return data_type_names[static_cast<int>(type)];
}

/// A bit for each state that a cell may have.
using StateSet = std::uint32_t;
inline constexpr StateSet any_state = ~StateSet{0};

/// What each byte stands for, or 0.
using Alphabet = std::array<StateSet, 256>;

/// With IUPAC's ambiguity codes, `?` and `-`, in both letter cases.
Alphabet alphabet_of(DataType type);

/// Names, found as NEXUS compares them: in any letter case, and with underscores for blanks.
class Taxa {
 public:
  /// False if it has the name already.
  bool add(std::string name);
  std::optional<int> find(std::string_view name) const;
  /// The end of a message on a name that it lacks.
  std::string guess(std::string_view name) const;

  int size() const { return static_cast<int>(names_.size()); }
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, int> numbers_;
};

struct Alignment {
  Taxa taxa{};
  std::vector<DataType> types{};  ///< Of each character.
  std::vector<int> ranges{};      ///< Of each character, its place in the list of `datatype=mixed`.
  std::vector<std::vector<StateSet>> rows{};

  int characters() const { return static_cast<int>(types.size()); }
};

}  // namespace headrace::phylo
