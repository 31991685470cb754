// lset, link, unlink, report and startvals.
#include <fmt/core.h>

#include <algorithm>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"
#include "phylo/script/scope.hpp"

namespace headrace::phylo {
namespace {

using enum DataType;

void set_rates(const Scope& scope) {
  constexpr std::array<std::string_view, 7> names{"equal", "gamma",   "propinv", "invgamma",
                                                  "lnorm", "adgamma", "kmixture"};
  const std::size_t rates = scope.statement->one_of(names, "value of rates");
  if (rates > 3) {
    refuse(*scope.statement, fmt::format("rates={}", names[rates]));
  }
  const auto change = [&](DivisionSettings& settings) {
    settings.gamma = rates % 2 == 1;
    settings.invariable = rates >= 2;
  };
  if (rates >= 2) {
    scope.change({dna, protein}, fmt::format("rates={}", names[rates]), change);
  } else {
    scope.change(any_data, "rates", change);
  }
}

void set_coding(const Scope& scope) {
  using namespace coding;
  constexpr std::array rules{all,        variable,    informative,       no_singletons,
                             no_absence, no_presence, no_single_absence, no_single_presence};
  Statement words = *scope.statement;
  scope.statement->word("a coding");
  // Several may be joined by bars.
  std::vector<Token> tokens;
  for (std::string_view rest = words.peek().text; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find('|'));
    tokens.push_back({.text = std::string(name), .line = words.peek().line});
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
  }
  words = Statement(scope.statement->file(), std::move(tokens));
  int rule = all;
  while (!words.done()) {
    rule |= rules[words.one_of({"all", "variable", "informative", "nosingletons", "noabsencesites",
                                "nopresencesites", "nosingletonabsence", "nosingletonpresence"},
                               "coding")];
  }
  if (rule == all || rule == variable || rule == informative || rule == no_singletons) {
    scope.set({standard, restriction}, "coding", &DivisionSettings::coding, rule);
  } else {
    scope.set({restriction}, "this coding", &DivisionSettings::coding, rule);
  }
}

}  // namespace

Members read_divisions(Statement& statement, const Workspace& workspace) {
  statement.expect('(');
  const auto count = static_cast<int>(workspace.divisions.size());
  Members divisions;
  do {
    std::string word = io::lower_case(statement.word("a division's number, or all").text);
    while (word.ends_with('-') || statement.peek().text.starts_with('-')) {
      word += statement.word("the end of a range").text;
    }
    const std::size_t dash = word.find('-');
    const int first = word == "all" ? 1 : io::to_number<int>(word.substr(0, dash)).value_or(0);
    const int last =
        word == "all" || word.ends_with("-.") ? count : io::to_number<int>(word.substr(dash + 1)).value_or(0);
    if (first < 1 || last < first || last > count) {
      statement.fail(
          fmt::format("there is no division {}: the partition that is set has {}", io::quote(word), count));
    }
    for (int division = first - 1; division < last; ++division) {
      divisions.push_back(division);
    }
    statement.accept(',');
  } while (!statement.accept(')'));
  return divisions;
}

Choice only(Statement& statement, std::string_view option, std::vector<std::string_view> values) {
  return {option, [&statement, option, values = std::move(values)] {
            if (const std::size_t value = statement.one_of(values, "value"); value != 0) {
              refuse(statement, fmt::format("{}={}", option, values[value]));
            }
          }};
}

std::vector<Choice> lset_options(Statement& statement, Workspace& workspace, Members& targets) {
  const Scope scope{&statement, &workspace, &targets};
  std::vector<Choice> options{
      scope.apply_to(),
      {"nst",
       [scope] {
         constexpr std::array counts{1, 2, 6, mixed_nst};
         scope.set({dna}, "nst", &DivisionSettings::nst,
                   counts[scope.statement->one_of({"1", "2", "6", "mixed"}, "value of nst")]);
       }},
      {"rates", [scope] { set_rates(scope); }},
      {"ngammacat",
       [scope] {
         scope.set(any_data, "ngammacat", &DivisionSettings::categories,
                   static_cast<int>(scope.statement->whole(1, 64)));
       }},
      {"coding", [scope] { set_coding(scope); }},
      {"nucmodel",
       [scope] {
         constexpr std::array<std::string_view, 4> models{"4by4", "doublet", "codon", "protein"};
         const std::size_t model = scope.statement->one_of(models, "value");
         scope.change({dna}, "nucmodel", [&](const DivisionSettings&) {
           if (model != 0) {
             refuse(*scope.statement, fmt::format("nucmodel={}", models[model]));
           }
         });
       }},
      only(statement, "covarion", {"no", "yes"}),
      only(statement, "parsmodel", {"no", "yes"})};
  add_ignored(options, statement, workspace,
              {"code", "omegavar", "ploidy", "nbetacat", "nlnormcat", "nmixtcat", "usegibbs", "gibbsfreq"},
              "it belongs to a model that is not in use");
  return options;
}

std::vector<Choice> link_options(Statement& statement, Workspace& workspace, bool together) {
  constexpr std::array<std::string_view, links> names{
      "tratio", "revmat", "statefreqs", "shape", "pinvar", "ratemultiplier", "aamodel", "topology", "brlens"};
  std::vector<Choice> options;
  options.reserve(links);
  for (int link = 0; link < links; ++link) {
    options.push_back({names[link], [&statement, &workspace, together, link] {
                         ++workspace.last_group;
                         for (const int division : read_divisions(statement, workspace)) {
                           workspace.last_group += together ? 0 : 1;
                           workspace.divisions[division].groups[link] = workspace.last_group;
                         }
                       }});
  }
  add_ignored(options, statement, workspace,
              {"omega", "correlation", "switchrates", "speciationrate", "extinctionrate", "popsize",
               "growthrate", "cpprate", "cppmultdev", "cppevents", "tk02var", "igrvar", "mixedvar"});
  return options;
}

std::vector<Choice> report_options(Statement& statement) {
  return {{"applyto", [&statement] { statement.skip_value(); }},
          only(statement, "tratio", {"ratio", "dirichlet"}),
          only(statement, "revmat", {"dirichlet", "ratio"}),
          only(statement, "ratemult", {"scaled", "ratio", "dirichlet"}),
          only(statement, "tree", {"brlens", "topology"}),
          only(statement, "ancstates", {"no", "yes"}),
          only(statement, "siterates", {"no", "yes"}),
          only(statement, "possel", {"no", "yes"}),
          only(statement, "siteomega", {"no", "yes"})};
}

void read_start_values(Statement& statement, Workspace& workspace) {
  constexpr std::array<std::string_view, 9> names{"tau",   "v",      "tratio",         "revmat", "pi",
                                                  "alpha", "pinvar", "ratemultiplier", "aamodel"};
  while (!statement.done()) {
    const std::size_t which = statement.one_of(names, "parameter");
    StartValue start{.place = statement.located(""), .name = std::string(names[which])};
    while (statement.peek().is('{') || (!start.label.empty() && !start.label.ends_with('}'))) {
      start.label += io::lower_case(statement.take().text);
    }
    if (statement.accept('(')) {
      start.run = statement.peek().is(',') ? -1 : static_cast<int>(statement.whole(1, INT32_MAX)) - 1;
      statement.expect(',');
      start.chain = statement.peek().is(')') ? -1 : static_cast<int>(statement.whole(1, INT32_MAX)) - 1;
      statement.expect(')');
    }
    statement.expect('=');
    if (which < 2) {
      start.tree = workspace.tree_named(statement);
    } else {
      start.values = statement.peek().is('(') ? statement.numbers(0, largest_number)
                                              : std::vector{statement.number(0, largest_number)};
    }
    workspace.start_values.push_back(std::move(start));
  }
}

}  // namespace headrace::phylo
