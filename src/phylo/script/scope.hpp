// What the commands on a model share.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "phylo/script/workspace.hpp"

namespace headrace::phylo {

inline constexpr double largest_number = 1e9;

inline const std::initializer_list<DataType> any_data{DataType::dna, DataType::protein, DataType::standard,
                                                      DataType::restriction};

/// Such as `(1,3-5)` or `(all)`.
Members read_divisions(Statement& statement, const Workspace& workspace);

/// An option that has one value so far, which is the first.
Choice only(Statement& statement, std::string_view option, std::vector<std::string_view> values);

/// The divisions that an `lset` or a `prset` is about.
struct Scope {
  Statement* statement;
  Workspace* workspace;
  Members* targets;

  /// As in MrBayes, a setting passes by the divisions that have other data.
  template <class Change>
  void change(std::initializer_list<DataType> types, std::string_view option, const Change& make) const {
    bool applies = false;
    for (const int division : *targets) {
      if (DivisionSettings& settings = workspace->divisions[division];
          std::ranges::count(types, settings.type) > 0) {
        make(settings);
        applies = true;
      }
    }
    if (!applies) {
      workspace->note(statement->located(fmt::format("{} has no effect on this kind of data", option)));
    }
  }

  template <class Value>
  void set(std::initializer_list<DataType> types, std::string_view option, Value DivisionSettings::* member,
           const Value& value) const {
    change(types, option, [&](DivisionSettings& settings) { settings.*member = value; });
  }

  Choice apply_to() const {
    return {"applyto", [*this] { *targets = read_divisions(*statement, *workspace); }};
  }
};

}  // namespace headrace::phylo
