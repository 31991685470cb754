#include "phylo/model/analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace headrace::phylo {
namespace {

constexpr std::array<std::string_view, 20> amino_acid_names{"Ala", "Arg", "Asn", "Asp", "Cys", "Gln", "Glu",
                                                            "Gly", "His", "Ile", "Leu", "Lys", "Met", "Phe",
                                                            "Pro", "Ser", "Thr", "Trp", "Tyr", "Val"};

std::vector<double> even_shares(std::size_t count) {
  std::vector<double> shares(count, 1 / static_cast<double>(count));
  return shares;
}

std::vector<Column> exchange_columns(const Parameter& parameter, const std::vector<double>& value) {
  const std::string_view states = value.size() <= 12 ? nucleotides : amino_acids;
  std::vector<Column> columns;
  for (std::size_t from = 0; from < states.size(); ++from) {
    for (std::size_t to = from + 1; to < states.size(); ++to) {
      columns.push_back(
          {fmt::format("r({}<->{}){}", states[from], states[to], parameter.label), value[columns.size()]});
    }
  }
  if (parameter.kind == Kind::mixed_revmat) {
    std::string code;
    for (std::size_t rate = 6; rate < 12; ++rate) {
      code += static_cast<char>('1' + static_cast<int>(value[rate]));
    }
    const auto number = std::ranges::lower_bound(rate_groupings(), code) - rate_groupings().begin();
    columns.push_back({"gtrsubmodel" + parameter.label, static_cast<double>(number), true});
    columns.push_back({"k_revmat" + parameter.label, static_cast<double>(rate_groups(value)), true});
  }
  return columns;
}

}  // namespace

int Stones::step_of(std::int64_t generation) const {
  return steps == 0 || generation <= burn_in ? 0 : static_cast<int>((generation - burn_in - 1) / length) + 1;
}

double Stones::power(int step) const {
  if (step == 0) {
    return steps > 0 && from_prior ? 0 : 1;
  }
  return std::pow(static_cast<double>(from_prior ? step - 1 : steps - step) / steps, 1 / alpha);
}

double Stones::rise(int step) const {
  return power(from_prior ? step + 1 : step - 1) - power(step);
}

std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, 8> names{"Tratio", "Revmat", "Revmat",         "Pi",
                                                  "Alpha",  "Pinvar", "Ratemultiplier", "Aamodel"};
  return names[static_cast<int>(kind)];
}

std::vector<double> default_value(const Parameter& parameter) {
  const std::vector<double>& arguments = parameter.prior.arguments;
  if (parameter.prior.is_fixed()) {
    return arguments;
  }
  switch (parameter.kind) {
    case Kind::mixed_revmat: {
      std::vector<double> value = even_shares(6);
      value.resize(12);
      return value;
    }
    case Kind::shape: {
      const bool excludes_one =
          parameter.prior.family == Prior::Family::uniform && (arguments[0] > 1 || arguments[1] < 1);
      return {excludes_one ? (arguments[0] + arguments[1]) / 2 : 1};
    }
    case Kind::pinvar:
      return {arguments[0]};
    case Kind::rate_shares:
      return parameter.shares;
    case Kind::protein_matrix:
      return {static_cast<double>(std::ranges::max_element(arguments) - arguments.begin())};
    default:
      return even_shares(arguments.size());
  }
}

const std::vector<std::string>& rate_groupings() {
  static const std::vector<std::string> all = [] {
    std::vector<std::string> codes{"1"};
    for (int rate = 1; rate < 6; ++rate) {
      std::vector<std::string> longer;
      for (const std::string& code : codes) {
        for (char group = '1'; group <= std::ranges::max(code) + 1; ++group) {
          longer.push_back(code + group);
        }
      }
      codes = std::move(longer);
    }
    return codes;
  }();
  return all;
}

int rate_groups(const std::vector<double>& value) {
  return static_cast<int>(*std::max_element(value.begin() + 6, value.end())) + 1;
}

std::vector<Column> columns_of(const Analysis& analysis, const Parameter& parameter,
                               const std::vector<double>& value) {
  const std::string& label = parameter.label;
  std::vector<Column> columns;
  switch (parameter.kind) {
    case Kind::tratio:
      return {{"kappa" + label, value[0] / value[1]}};
    case Kind::revmat:
    case Kind::mixed_revmat:
      return exchange_columns(parameter, value);
    case Kind::frequencies:
      for (std::size_t state = 0; state < value.size(); ++state) {
        const std::string_view name = value.size() == 20
                                          ? amino_acid_names[state]
                                          : (value.size() == 4 ? nucleotides : "01").substr(state, 1);
        columns.push_back({fmt::format("pi({}){}", name, label), value[state]});
      }
      break;
    case Kind::shape:
      return {{"alpha" + label, value[0]}};
    case Kind::pinvar:
      return {{"pinvar" + label, value[0]}};
    case Kind::rate_shares:
      for (std::size_t index = 0; index < value.size(); ++index) {
        columns.push_back({fmt::format("m{{{}}}", analysis.divisions[parameter.divisions[index]].number),
                           value[index] / parameter.shares[index]});
      }
      break;
    case Kind::protein_matrix:
      return {{"aamodel" + label, value[0], true}};
  }
  return columns;
}

}  // namespace headrace::phylo
