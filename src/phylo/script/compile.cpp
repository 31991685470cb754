// From the settings to an analysis: which patterns there are, and which divisions share each parameter.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"
#include "phylo/model/priors.hpp"
#include "phylo/model/substitution.hpp"
#include "phylo/script/workspace.hpp"

namespace headrace::phylo {
namespace {

using Family = Prior::Family;

bool has_fixed_matrix(const DivisionSettings& settings) {
  return settings.type == DataType::protein && settings.protein_matrix.arguments[0] >= 0;
}

/// The prior of a division's parameter of that kind, or null if its model has none.
const Prior* prior_for(const DivisionSettings& settings, Kind kind) {
  const bool is_dna = settings.type == DataType::dna;
  const bool is_protein_gtr =
      settings.type == DataType::protein && settings.protein_matrix.arguments[0] == protein_gtr;
  switch (kind) {
    case Kind::tratio:
      return is_dna && settings.nst == 2 ? &settings.tratio : nullptr;
    case Kind::revmat:
      return (is_dna && settings.nst == 6) || is_protein_gtr ? &settings.revmat : nullptr;
    case Kind::mixed_revmat:
      return is_dna && settings.nst == mixed_nst ? &settings.mixed_revmat : nullptr;
    case Kind::frequencies:
      return settings.type == DataType::standard || has_fixed_matrix(settings) ? nullptr
                                                                               : &settings.frequencies;
    case Kind::shape:
      return settings.gamma ? &settings.shape : nullptr;
    case Kind::pinvar:
      return settings.invariable ? &settings.pinvar : nullptr;
    case Kind::protein_matrix:
      return has_fixed_matrix(settings) ? &settings.protein_matrix : nullptr;
    default:
      return nullptr;
  }
}

int group_of(const DivisionSettings& settings, Link link) {
  return settings.groups[static_cast<int>(link)];
}

std::string model_text(const DivisionSettings& settings) {
  std::string text;
  if (settings.type == DataType::dna) {
    text = settings.nst == mixed_nst ? "nst=mixed" : fmt::format("nst={}", settings.nst);
  } else if (settings.type == DataType::protein) {
    const auto matrix = static_cast<int>(settings.protein_matrix.arguments[0]);
    text = !settings.protein_matrix.is_fixed() ? "mixed matrices"
           : matrix >= 0                       ? protein_matrix_names()[matrix]
                                               : (matrix == protein_gtr ? "gtr" : "equalin");
  } else {
    constexpr std::array<std::string_view, 4> kinds{" noabsencesites", " nopresencesites",
                                                    " nosingletonpresence", " nosingletonabsence"};
    text = settings.coding == coding::all           ? "coding all"
           : settings.coding == coding::variable    ? "coding variable"
           : settings.coding == coding::informative ? "coding informative"
                                                    : "coding";
    for (std::size_t bit = 0, plain = text.size(); bit < kinds.size() && plain == 6; ++bit) {
      text += (settings.coding >> bit & 1) != 0 ? kinds[bit] : "";
    }
  }
  return text + (settings.invariable ? ", invariable sites" : "") +
         (settings.gamma ? fmt::format(", gamma rates in {} categories", settings.categories) : "");
}

class Compiler {
 public:
  Compiler(Workspace& workspace, const std::string& place) : workspace_(&workspace), place_(place) {}

  SampleStep compile(bool with_stones) {
    analysis_.sampling = workspace_->sampling;
    step_.course = workspace_->course;
    add_taxa();
    add_divisions();
    add_trees();
    for (const auto& [kind, link] : {std::pair(Kind::tratio, Link::tratio),
                                     {Kind::revmat, Link::revmat},
                                     {Kind::frequencies, Link::frequencies},
                                     {Kind::shape, Link::shape},
                                     {Kind::pinvar, Link::pinvar}}) {
      add_parameters(kind, link);
    }
    add_rate_shares();
    add_parameters(Kind::protein_matrix, Link::protein_matrix);
    add_starts();
    if (with_stones) {
      add_stones();
    }
    step_.analysis = std::move(analysis_);
    return std::move(step_);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw InputError(place_ + std::string(cause)); }

  const DivisionSettings& settings(int division) const {
    return workspace_->divisions[analysis_.divisions[division].number - 1];
  }

  void add_taxa() {
    const Taxa& taxa = workspace_->alignment.taxa;
    for (int taxon = 0; taxon < taxa.size(); ++taxon) {
      numbers_.push_back(workspace_->deleted[taxon] ? -1 : analysis_.taxon_count());
      if (!workspace_->deleted[taxon]) {
        kept_.push_back(taxon);
        analysis_.taxa.push_back(taxa.names()[taxon]);
      }
    }
    if (kept_.size() < 3) {
      fail(fmt::format("a tree needs three taxa, and there are {}", kept_.size()));
    }
    analysis_.outgroup = std::max(numbers_[workspace_->outgroup.value_or(0)], 0);
  }

  void add_divisions() {
    for (int index = 0; index < std::ssize(workspace_->divisions); ++index) {
      const DivisionSettings& given = workspace_->divisions[index];
      Columns columns{&workspace_->alignment, kept_, {}, &workspace_->ordered, given.coding};
      std::ranges::copy_if(workspace_->partition.divisions[index], std::back_inserter(columns.characters),
                           [&](int character) { return !workspace_->excluded[character]; });
      step_.characters += std::ssize(columns.characters);
      Patterns patterns = find_patterns(columns);
      if (!patterns.left_out.empty()) {
        workspace_->note(
            fmt::format("{}division {} has {} characters that its coding rules out, the first being {}; they "
                        "are left out",
                        place_, index + 1, patterns.left_out.size(), patterns.left_out.front() + 1));
      }
      if (patterns.characters == 0) {
        workspace_->note(
            fmt::format("{}division {} has no characters left, and is left out", place_, index + 1));
        continue;
      }
      Division division{.number = index + 1,
                        .type = given.type,
                        .characters = patterns.characters,
                        .categories = given.gamma ? given.categories : 1};
      std::int64_t distinct = 0;
      for (Part& part : patterns.parts) {
        part.division = static_cast<int>(analysis_.divisions.size());
        distinct += part.unobservable ? 0 : part.patterns();
        division.parts.push_back(static_cast<int>(analysis_.parts.size()));
        analysis_.parts.push_back(std::move(part));
      }
      const std::string& name = workspace_->partition.names[index];
      step_.divisions.push_back(fmt::format("{}{}: {} {} characters in {} patterns; {}", index + 1,
                                            name.empty() ? "" : fmt::format(" ({})", name),
                                            division.characters, name_of(given.type), distinct,
                                            model_text(given)));
      analysis_.divisions.push_back(std::move(division));
    }
    if (analysis_.divisions.empty()) {
      fail("no characters are left to analyse");
    }
  }

  /// The divisions that have a key, in groups of equal keys.
  template <class KeyOf>
  std::vector<Members> group_by(const KeyOf& key_of) const {
    std::vector<Members> groups;
    std::vector<decltype(key_of(0))> keys;
    for (int division = 0; division < std::ssize(analysis_.divisions); ++division) {
      if (const auto key = key_of(division)) {
        const std::size_t group = std::ranges::find(keys, key) - keys.begin();
        if (group == keys.size()) {
          keys.push_back(key);
          groups.emplace_back();
        }
        groups[group].push_back(division);
      }
    }
    return groups;
  }

  std::string label_of(const Members& divisions) const {
    if (divisions.size() == workspace_->divisions.size()) {
      return divisions.size() == 1 ? "" : "{all}";
    }
    Members numbers;
    std::ranges::transform(divisions, std::back_inserter(numbers),
                           [&](int division) { return analysis_.divisions[division].number; });
    return fmt::format("{{{}}}", fmt::join(numbers, ","));
  }

  std::vector<Split> splits_of(const std::vector<int>& constraints) const {
    const int taxa = analysis_.taxon_count();
    std::vector<Split> splits;
    std::vector<std::string> names;
    for (const int index : constraints) {
      const Constraint& constraint = workspace_->constraints[index];
      Split split(taxa);
      for (const int taxon : constraint.taxa) {
        if (numbers_[taxon] >= 0) {
          split.add(numbers_[taxon]);
        }
      }
      split.turn_from(analysis_.outgroup, taxa);
      if (split.size() < 2 || split.size() > taxa - 2 || std::ranges::count(splits, split) > 0) {
        continue;
      }
      for (std::size_t other = 0; other < splits.size(); ++other) {
        if (!split.fits(splits[other])) {
          fail(fmt::format("the constraints {} and {} conflict: no tree has both", io::quote(names[other]),
                           io::quote(constraint.name)));
        }
      }
      splits.push_back(std::move(split));
      names.push_back(constraint.name);
    }
    return splits;
  }

  void add_trees() {
    const auto topology_key = [&](int division) {
      const DivisionSettings& given = settings(division);
      return std::optional(
          std::tuple(group_of(given, Link::topology), given.constraints, given.fixed_topology));
    };
    std::vector<int> topology_of(analysis_.divisions.size());
    for (const Members& group : group_by(topology_key)) {
      const DivisionSettings& given = settings(group.front());
      for (const int division : group) {
        topology_of[division] = static_cast<int>(analysis_.topologies.size());
      }
      analysis_.topologies.push_back({.label = label_of(group),
                                      .fixed = given.fixed_topology || analysis_.taxon_count() == 3,
                                      .constraints = splits_of(given.constraints)});
    }
    const auto lengths_key = [&](int division) {
      const DivisionSettings& given = settings(division);
      return std::optional(std::tuple(topology_of[division], group_of(given, Link::lengths), given.lengths,
                                      given.fixed_lengths));
    };
    for (const Members& group : group_by(lengths_key)) {
      const auto tree = static_cast<int>(analysis_.trees.size());
      for (const int division : group) {
        analysis_.divisions[division].tree = tree;
      }
      analysis_.topologies[topology_of[group.front()]].trees.push_back(tree);
      analysis_.trees.push_back(
          {label_of(group), topology_of[group.front()], settings(group.front()).lengths, group});
    }
  }

  void add_parameter(Parameter parameter) {
    parameter.label = label_of(parameter.divisions);
    for (const int division : parameter.divisions) {
      analysis_.divisions[division].parameters.push_back(static_cast<int>(analysis_.parameters.size()));
    }
    analysis_.parameters.push_back(std::move(parameter));
  }

  Prior empirical_frequencies(const Members& divisions) const {
    // A state that never occurs still needs a frequency above 0.
    std::vector<double> counts(settings(divisions.front()).states(), 1e-6);
    for (const int division : divisions) {
      const std::vector<double> more =
          count_states(analysis_.parts[analysis_.divisions[division].parts.front()],
                       settings(division).frequencies.arguments[0]);
      std::ranges::transform(counts, more, counts.begin(), std::plus());
    }
    const double sum = std::accumulate(counts.begin(), counts.end(), 0.0);
    std::ranges::transform(counts, counts.begin(), [&](double count) { return count / sum; });
    return {Family::fixed, counts};
  }

  /// A parameter is shared only within one kind of data, and under one prior.
  void add_parameters(Kind asked, Link link) {
    const auto key_of = [&](int division) -> std::optional<std::tuple<Kind, Prior, int, DataType, int>> {
      const DivisionSettings& given = settings(division);
      const Kind kind = asked == Kind::revmat && prior_for(given, Kind::mixed_revmat) != nullptr
                            ? Kind::mixed_revmat
                            : asked;
      if (const Prior* prior = prior_for(given, kind)) {
        return std::tuple(
            kind, *prior, group_of(given, link), given.type,
            kind == Kind::shape
                ? given.categories
                : (kind == Kind::frequencies ? static_cast<int>(given.protein_matrix.arguments[0]) : 0));
      }
      return std::nullopt;
    };
    std::set<std::tuple<int, DataType, int>> linked;
    for (const Members& group : group_by(key_of)) {
      const auto key = *key_of(group.front());
      if (!linked.emplace(std::get<2>(key), std::get<3>(key), std::get<4>(key)).second &&
          asked == Kind::frequencies) {
        workspace_->note(place_ +
                         "divisions with different priors on their frequencies are unlinked; MrBayes would "
                         "give them all the first one's prior");
      }
      const Prior& prior = std::get<Prior>(key);
      add_parameter({.kind = std::get<Kind>(key),
                     .prior = prior.family == Family::empirical ? empirical_frequencies(group) : prior,
                     .divisions = group});
    }
  }

  /// Multipliers are relative to the others on the same branch lengths.
  void add_rate_shares() {
    const auto key_of = [&](int division) {
      const std::pair key(analysis_.divisions[division].tree, group_of(settings(division), Link::rates));
      return settings(division).rate_count ? std::optional(key) : std::nullopt;
    };
    for (const Members& group : group_by(key_of)) {
      Parameter parameter{.kind = Kind::rate_shares};
      parameter.divisions = group;
      parameter.prior.family = Family::dirichlet;
      double total = 0;
      for (const int division : group) {
        total += static_cast<double>(analysis_.divisions[division].characters);
      }
      for (const int division : group) {
        parameter.prior.arguments.push_back(*settings(division).rate_count);
        parameter.shares.push_back(static_cast<double>(analysis_.divisions[division].characters) / total);
      }
      if (group.size() > 1) {
        add_parameter(std::move(parameter));
      } else if (analysis_.divisions.size() > 1) {
        workspace_->note(place_ +
                         "a variable rate has no effect on a division that shares it, or its branch lengths, "
                         "with no other");
      }
    }
  }

  Start tree_start(int tree, int source, bool wants_lengths) const {
    const NamedTree& named = workspace_->trees[source];
    Clades clades = named.numbered(workspace_->alignment.taxa);
    std::vector<bool> present(kept_.size());
    for (Clade& clade : clades) {
      clade.taxon = clade.taxon < 0 ? -1 : numbers_[clade.taxon];
      if (clade.taxon >= 0) {
        present[clade.taxon] = true;
      }
    }
    if (const auto absent = std::ranges::find(present, false); absent != present.end()) {
      throw InputError(fmt::format("{}the tree lacks the taxon {}", named.place,
                                   io::quote(analysis_.taxa[absent - present.begin()])));
    }
    Random random(0, 0);
    Start start{.tree = tree,
                .shape = Tree(clades, analysis_.taxon_count(), 0, default_length, random),
                .with_lengths = wants_lengths && named.has_lengths()};
    if (!start.shape.has(analysis_.topologies[analysis_.trees[tree].topology].constraints)) {
      throw InputError(named.place + "the starting tree conflicts with the constraints");
    }
    return start;
  }

  std::vector<double> start_value(const StartValue& given, const Parameter& parameter) const {
    std::vector<double> value = given.values;
    const std::size_t count = parameter.kind == Kind::tratio ? 1 : default_value(parameter).size();
    if (parameter.kind == Kind::mixed_revmat || parameter.prior.is_fixed() || value.size() != count) {
      throw InputError(fmt::format("{}{}{} {}", given.place, name_of(parameter.kind), parameter.label,
                                   parameter.kind == Kind::mixed_revmat || parameter.prior.is_fixed()
                                       ? "is fixed or mixed, and takes no starting value"
                                       : fmt::format("needs {} numbers", count)));
    }
    if (parameter.kind == Kind::tratio) {
      value.push_back(1);
    }
    std::ranges::transform(value, parameter.shares, value.begin(), std::multiplies());
    const double sum = value.size() > 1 ? std::accumulate(value.begin(), value.end(), 0.0) : 1;
    std::ranges::transform(value, value.begin(), [&](double share) { return share / sum; });
    const bool is_choice =
        parameter.kind != Kind::protein_matrix || (value[0] < 10 && value[0] == std::floor(value[0]));
    if (!is_choice || !std::isfinite(log_prior(parameter, value))) {
      throw InputError(fmt::format("{}the starting value of {} is outside its prior", given.place,
                                   name_of(parameter.kind)));
    }
    return value;
  }

  void add_start(const StartValue& given) {
    if (given.run >= analysis_.sampling.runs || given.chain >= analysis_.sampling.chains) {
      throw InputError(given.place + "startvals names a run or a chain that the analysis lacks");
    }
    const auto fits = [&](const std::string& label) {
      return given.label.empty() || given.label == label || (given.label == "{all}" && label.empty());
    };
    const std::size_t before = analysis_.starts.size();
    for (int tree = 0; given.tree && tree < std::ssize(analysis_.trees); ++tree) {
      const TreeModel& model = analysis_.trees[tree];
      if (fits(given.name == "v" ? model.label : analysis_.topologies[model.topology].label)) {
        analysis_.starts.push_back(tree_start(tree, *given.tree, given.name == "v"));
      }
    }
    for (int index = 0; index < std::ssize(analysis_.parameters); ++index) {
      const Parameter& parameter = analysis_.parameters[index];
      if (io::lower_case(name_of(parameter.kind)) == given.name && fits(parameter.label)) {
        analysis_.starts.push_back({.parameter = index, .values = start_value(given, parameter)});
      }
    }
    if (analysis_.starts.size() == before) {
      throw InputError(
          fmt::format("{}the model has no parameter {}{}", given.place, given.name, given.label));
    }
    for (Start& start : std::span(analysis_.starts).subspan(before)) {
      start.run = given.run;
      start.chain = given.chain;
    }
  }

  void add_starts() {
    for (const StartValue& given : workspace_->start_values) {
      if (!(given.tree ? workspace_->random_start : workspace_->reset_parameters)) {
        add_start(given);
      }
    }
    for (int tree = 0; tree < std::ssize(analysis_.trees); ++tree) {
      const DivisionSettings& given = settings(analysis_.trees[tree].divisions.front());
      if (given.fixed_topology) {
        analysis_.starts.push_back(tree_start(tree, *given.fixed_topology, false));
      }
      if (given.fixed_lengths) {
        const Start start = tree_start(tree, *given.fixed_lengths, true);
        if (!given.fixed_topology || !start.with_lengths ||
            !start.shape.is_like(analysis_.starts.back().shape)) {
          fail("brlenspr=fixed needs a tree with lengths, and topologypr=fixed with the same topology");
        }
        analysis_.starts.push_back(start);
      }
    }
  }

  void add_stones() {
    Stones& stones = analysis_.stones = workspace_->stones;
    const std::int64_t every = analysis_.sampling.sample_every;
    const std::int64_t samples = step_.course.generations / every;
    const std::int64_t burn_in = workspace_->stones_burn_in;
    const std::int64_t per_step =
        burn_in < 0 ? samples / (stones.steps - burn_in) : (samples - burn_in) / stones.steps;
    if (per_step < 1 || (!analysis_.sampling.relative_burn_in && per_step <= analysis_.sampling.burn_in)) {
      fail(fmt::format("ngen={} and samplefreq={} give {} samples, too few for {} steps and their burn-in",
                       step_.course.generations, every, samples, stones.steps));
    }
    stones.length = per_step * every;
    stones.burn_in = (burn_in < 0 ? -burn_in * per_step : burn_in) * every;
    step_.course.generations = stones.burn_in + stones.steps * stones.length;
    step_.course.stop_rule = false;
  }

  Workspace* workspace_;
  std::string place_;
  SampleStep step_;
  Analysis analysis_;
  std::vector<int> kept_;
  std::vector<int> numbers_;  ///< Of the matrix's taxa in the analysis, or -1.
};

}  // namespace

SampleStep compile(Workspace& workspace, bool with_stones, const std::string& place) {
  return Compiler(workspace, place).compile(with_stones);
}

}  // namespace headrace::phylo
