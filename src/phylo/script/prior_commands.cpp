// The options of prset.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/nearest.hpp"
#include "headrace/io/text.hpp"
#include "phylo/model/priors.hpp"
#include "phylo/model/substitution.hpp"
#include "phylo/script/scope.hpp"

namespace headrace::phylo {
namespace {

using Family = Prior::Family;
using enum DataType;

constexpr double tiny = 1e-9;

std::vector<double> read_numbers(Statement& statement, std::size_t count, double least,
                                 double most = largest_number) {
  std::vector<double> numbers = statement.numbers(least, most);
  if (numbers.size() != count) {
    statement.fail(fmt::format("expected {} between the parentheses, but found {}",
                               count == 1 ? "one number" : fmt::format("{} numbers", count), numbers.size()));
  }
  return numbers;
}

Prior read_uniform(Statement& statement, double most) {
  const std::vector<double> bounds = read_numbers(statement, 2, 0, most);
  if (bounds[0] >= bounds[1]) {
    statement.fail("the first bound of a uniform prior must be below the second");
  }
  return {Family::uniform, bounds};
}

Prior fixed_shares(const Statement& statement, std::vector<double> values) {
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  if (sum == 0) {
    statement.fail("the numbers are all 0");
  }
  for (double& value : values) {
    value /= sum;
  }
  return {Family::fixed, values};
}

void set_exchange_prior(const Scope& scope, DataType type, std::string_view option) {
  Statement& statement = *scope.statement;
  const std::size_t count = type == dna ? 6 : 190;
  Prior prior;
  if (statement.one_of({"dirichlet", "fixed"}, "prior") == 1) {
    prior = fixed_shares(statement, read_numbers(statement, count, 0));
  } else if (statement.peek(2).is(')')) {
    prior = {Family::dirichlet,
             std::vector(count, read_numbers(statement, 1, tiny)[0] / static_cast<double>(count))};
  } else {
    prior = {Family::dirichlet, read_numbers(statement, count, tiny)};
  }
  scope.set({type}, option, &DivisionSettings::revmat, prior);
}

void set_frequency_prior(const Scope& scope) {
  Statement& statement = *scope.statement;
  const bool is_fixed = statement.one_of({"dirichlet", "fixed"}, "prior") == 1;
  Prior prior{is_fixed ? Family::fixed : Family::dirichlet, {1}};
  if (is_fixed && !io::to_number(statement.peek(1).text)) {
    statement.expect('(');
    // The last is for `+F`, which unlike MrBayes leaves gaps out.
    const std::size_t source = statement.one_of({"equal", "empirical", "observed"});
    prior = {source == 0 ? Family::fixed : Family::empirical, {source == 2 ? 0.0 : 1.0}};
    statement.expect(')');
  } else {
    prior.arguments = statement.numbers(tiny, largest_number);
    const double sum = std::accumulate(prior.arguments.begin(), prior.arguments.end(), 0.0);
    if (is_fixed && std::abs(sum - 1) > 0.02) {
      statement.fail(fmt::format("the frequencies add up to {:g}, and not to 1", sum));
    }
    prior = is_fixed ? fixed_shares(statement, prior.arguments) : prior;
  }
  const auto count = static_cast<int>(prior.arguments.size());
  const auto fits = [&](int division) { return scope.workspace->divisions[division].states() == count; };
  if (count > 1 && std::ranges::none_of(*scope.targets, fits)) {
    statement.fail(fmt::format("statefreqpr has {} numbers, and no division has as many states", count));
  }
  scope.change({dna, protein, restriction}, "statefreqpr", [&](DivisionSettings& settings) {
    // One number is shared out among the states.
    if (count == 1) {
      settings.frequencies = {prior.family,
                              std::vector(settings.states(), prior.arguments[0] / settings.states())};
    } else if (count == settings.states()) {
      settings.frequencies = prior;
    }
  });
}

void set_protein_prior(const Scope& scope) {
  Statement& statement = *scope.statement;
  Prior prior{Family::weighted, std::vector<double>(10, 1)};
  if (statement.one_of({"fixed", "mixed"}, "prior") == 0) {
    std::vector<std::string_view> names{"gtr", "equalin"};
    std::ranges::copy(protein_matrix_names(), std::back_inserter(names));
    statement.expect('(');
    const std::string word = io::lower_case(statement.peek().text);
    const std::string_view same =
        word == "blosum62" ? "blosum" : (word == "mtrev24" ? "mtrev" : (word == "jtt" ? "jones" : ""));
    const std::size_t matrix = same.empty() ? statement.one_of(names, "protein model")
                                            : std::ranges::find(names, same) - names.begin();
    if (!same.empty()) {
      statement.take();
    }
    prior = {Family::fixed, {static_cast<double>(matrix) + protein_gtr}};
    statement.expect(')');
  } else if (statement.peek().is('(')) {
    prior.arguments = fixed_shares(statement, read_numbers(statement, 10, 0)).arguments;
  }
  scope.set({protein}, "aamodelpr", &DivisionSettings::protein_matrix, prior);
}

int read_constraint(Statement& statement, const Workspace& workspace) {
  const Token& word = statement.word("a constraint");
  std::vector<std::string> names;
  int found = io::to_number<int>(word.text).value_or(0) - 1;
  for (const Constraint& constraint : workspace.constraints) {
    found = word.is(io::lower_case(constraint.name)) ? static_cast<int>(names.size()) : found;
    names.push_back(constraint.name);
  }
  if (found < 0 || found >= std::ssize(names)) {
    statement.fail(fmt::format("unknown constraint {}{}", io::quote(word.text),
                               io::did_you_mean(io::nearest(word.text, names))));
  }
  if (!workspace.constraints[found].is_hard) {
    refuse(statement, fmt::format("the negative or partial constraint {}", io::quote(names[found])));
  }
  return found;
}

void read_constraints(Statement& statement, const Workspace& workspace, std::vector<int>& constraints) {
  const std::string& word = statement.peek().text;
  const std::size_t dash = word.find('-');
  const int first = io::to_number<int>(word.substr(0, dash)).value_or(0);
  const int last = io::to_number<int>(word.substr(dash + 1)).value_or(0);
  if (dash == std::string::npos || first < 1 || last < first) {
    constraints.push_back(read_constraint(statement, workspace));
    return;
  }
  const int line = statement.take().line;
  for (int number = first; number <= last; ++number) {
    Statement one(statement.file(), {{.text = std::to_string(number), .line = line}});
    constraints.push_back(read_constraint(one, workspace));
  }
}

int read_tree(Statement& statement, const Workspace& workspace) {
  statement.expect('(');
  const int tree = workspace.tree_named(statement);
  statement.expect(')');
  return tree;
}

void set_topology_prior(const Scope& scope) {
  Statement& statement = *scope.statement;
  const std::size_t family = statement.one_of({"uniform", "constraints", "fixed", "speciestree"}, "prior");
  std::vector<int> constraints;
  std::optional<int> fixed;
  if (family == 1) {
    statement.expect('(');
    do {
      read_constraints(statement, *scope.workspace, constraints);
      statement.accept(',');
    } while (!statement.accept(')'));
  } else if (family == 2) {
    fixed = read_tree(statement, *scope.workspace);
  } else if (family == 3) {
    refuse(statement, "topologypr=speciestree, a clock model,");
  }
  scope.set(any_data, "topologypr", &DivisionSettings::constraints, constraints);
  scope.set(any_data, "topologypr", &DivisionSettings::fixed_topology, fixed);
}

Prior read_unconstrained(Statement& statement) {
  statement.expect(':');
  switch (statement.one_of({"uniform", "exponential", "twoexp", "gammadir", "invgamdir"}, "prior")) {
    case 0:
      return read_uniform(statement, largest_number);
    case 1:
      return {Family::exponential, read_numbers(statement, 1, tiny)};
    case 2:
      return {Family::two_exponentials, read_numbers(statement, 2, tiny)};
    case 3:
      return {Family::gamma_dirichlet, read_numbers(statement, 4, tiny)};
    default:
      return {Family::inverse_gamma_dirichlet, read_numbers(statement, 4, tiny)};
  }
}

void set_length_prior(const Scope& scope) {
  Statement& statement = *scope.statement;
  const std::size_t family = statement.one_of({"unconstrained", "fixed", "clock"}, "prior");
  if (family == 2) {
    refuse(statement, "brlenspr=clock, like all clock models,");
  }
  const std::optional<int> fixed =
      family == 1 ? std::optional(read_tree(statement, *scope.workspace)) : std::nullopt;
  scope.set(any_data, "brlenspr", &DivisionSettings::lengths,
            fixed ? Prior() : read_unconstrained(statement));
  scope.set(any_data, "brlenspr", &DivisionSettings::fixed_lengths, fixed);
}

void set_rate_prior(const Scope& scope) {
  Statement& statement = *scope.statement;
  const std::size_t family = statement.one_of({"fixed", "variable", "dirichlet"}, "prior");
  const std::size_t count = scope.targets->size();
  const std::vector<double> counts = family == 2 && statement.peek().is('(')
                                         ? read_numbers(statement, count, tiny)
                                         : std::vector<double>(count, 1);
  for (std::size_t index = 0; index < count; ++index) {
    scope.workspace->divisions[(*scope.targets)[index]].rate_count =
        family == 0 ? std::nullopt : std::optional(counts[index]);
  }
}

Prior read_shape_prior(Statement& statement) {
  const std::size_t family = statement.one_of({"uniform", "exponential", "fixed"}, "prior");
  if (family == 0) {
    return read_uniform(statement, largest_number);
  }
  return family == 1 ? Prior{Family::exponential, read_numbers(statement, 1, tiny)}
                     : Prior{Family::fixed, read_numbers(statement, 1, least_shape, greatest_shape)};
}

Prior read_tratio_prior(Statement& statement) {
  if (statement.one_of({"beta", "fixed"}, "prior") == 0) {
    return {Family::dirichlet, read_numbers(statement, 2, tiny)};
  }
  return fixed_shares(statement, {read_numbers(statement, 1, 0)[0], 1});
}

}  // namespace

std::vector<Choice> prset_options(Statement& statement, Workspace& workspace, Members& targets) {
  const Scope scope{&statement, &workspace, &targets};
  std::vector<Choice> options{
      scope.apply_to(),
      {"tratiopr",
       [scope] {
         scope.set({dna}, "tratiopr", &DivisionSettings::tratio, read_tratio_prior(*scope.statement));
       }},
      {"revmatpr", [scope] { set_exchange_prior(scope, dna, "revmatpr"); }},
      {"aarevmatpr", [scope] { set_exchange_prior(scope, protein, "aarevmatpr"); }},
      {"revratepr",
       [scope] {
         scope.statement->one_of({"symdir"}, "prior");
         scope.set({dna}, "revratepr", &DivisionSettings::mixed_revmat,
                   {Family::dirichlet, read_numbers(*scope.statement, 1, tiny)});
       }},
      {"aamodelpr", [scope] { set_protein_prior(scope); }},
      {"statefreqpr", [scope] { set_frequency_prior(scope); }},
      {"shapepr",
       [scope] {
         scope.set(any_data, "shapepr", &DivisionSettings::shape, read_shape_prior(*scope.statement));
       }},
      {"pinvarpr",
       [scope, &statement] {
         scope.set({dna, protein}, "pinvarpr", &DivisionSettings::pinvar,
                   statement.one_of({"uniform", "fixed"}, "prior") == 0
                       ? read_uniform(statement, 1)
                       : Prior{Family::fixed, read_numbers(statement, 1, 0, greatest_pinvar)});
       }},
      {"symdirihyperpr",
       [&statement] {
         if (statement.one_of({"fixed", "uniform", "exponential"}, "prior") != 0 || !statement.accept('(') ||
             !io::lower_case(statement.take().text).starts_with("inf")) {
           refuse(statement, "symdirihyperpr other than fixed(infinity)");
         }
         statement.expect(')');
       }},
      {"topologypr", [scope] { set_topology_prior(scope); }},
      {"brlenspr", [scope] { set_length_prior(scope); }},
      {"ratepr", [scope] { set_rate_prior(scope); }},
      only(statement, "nodeagepr", {"unconstrained", "calibrated"})};
  add_ignored(
      options, statement, workspace,
      {"omegapr",     "ny98omega1pr", "ny98omega3pr", "m3omegapr",    "codoncatfreqs",   "ratecorrpr",
       "covswitchpr", "treeagepr",    "speciationpr", "extinctionpr", "fossilizationpr", "samplestrat",
       "sampleprob",  "popsizepr",    "popvarpr",     "clockratepr",  "cppratepr",       "cppmultdevpr",
       "tk02varpr",   "igrvarpr",     "mixedvarpr",   "generatepr",   "clockvarpr"},
      "it belongs to a model that is not in use");
  return options;
}

}  // namespace headrace::phylo
