// Models as IQ-TREE and RAxML name them, and their partition files.
#include <fmt/format.h>

#include <algorithm>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/nearest.hpp"
#include "headrace/io/text.hpp"
#include "phylo/model/substitution.hpp"
#include "phylo/script/workspace.hpp"

namespace headrace::phylo {
namespace {

/// One piece between plus signs, such as `g4{0.5}`.
struct Term {
  std::string name;
  std::string numbers;
};

struct NamedModel {
  std::string_view name;
  DataType type;
  std::string_view value;  ///< Of `nst`, or of `aamodelpr`.
  bool equal_frequencies = false;
};

using enum DataType;
constexpr std::array<NamedModel, 29> named_models{{
    {"jc", dna, "1", true},
    {"jc69", dna, "1", true},
    {"f81", dna, "1"},
    {"k80", dna, "2", true},
    {"k2p", dna, "2", true},
    {"hky", dna, "2"},
    {"hky85", dna, "2"},
    {"sym", dna, "6", true},
    {"gtr", dna, "6"},
    {"poisson", protein, "poisson"},
    {"jtt", protein, "jones"},
    {"jones", protein, "jones"},
    {"dayhoff", protein, "dayhoff"},
    {"mtrev", protein, "mtrev"},
    {"mtmam", protein, "mtmam"},
    {"wag", protein, "wag"},
    {"rtrev", protein, "rtrev"},
    {"cprev", protein, "cprev"},
    {"vt", protein, "vt"},
    {"blosum62", protein, "blosum"},
    {"blosum", protein, "blosum"},
    {"lg", protein, "lg"},
    {"gtr20", protein, "gtr"},
    {"mk", standard, ""},
    {"ordered", standard, ""},
    {"jc2", restriction, "", true},
    {"gtr2", restriction, ""},
    {"mixed", dna, "mixed"},
    {"aamixed", protein, "mixed"},
}};

std::vector<Term> terms_of(const std::string& model) {
  std::vector<Term> terms(1);
  bool within_braces = false;
  for (const char character : io::lower_case(model)) {
    if (character == '{' || character == '}') {
      within_braces = character == '{';
    } else if (within_braces) {
      terms.back().numbers += character == '/' ? ',' : character;
    } else if (character == '+') {
      terms.emplace_back();
    } else if (!io::is_blank(character)) {
      terms.back().name += character;
    }
  }
  return terms;
}

const NamedModel* find_model(const std::string& name) {
  const auto* found = std::ranges::find(named_models, name, &NamedModel::name);
  return found == named_models.end() ? nullptr : found;
}

/// A model as the options of `lset` and `prset`.
struct Translation {
  std::string lset = "rates=equal";
  std::string prset{};
};

void translate_process(const NamedModel& model, const std::vector<Term>& terms, Translation& commands) {
  const std::string& numbers = terms.front().numbers;
  const bool own_frequencies = std::any_of(terms.begin() + 1, terms.end(),
                                           [](const Term& term) { return term.name.starts_with('f'); });
  const std::vector<std::string_view> matrices = protein_matrix_names();
  const auto matrix = std::ranges::find(matrices, model.value);
  if (!numbers.empty() && model.value != "2" && model.value != "6") {
    throw InputError(fmt::format("{} takes no numbers", model.name));
  }
  if (model.type == dna) {
    commands.lset += fmt::format(" nst={}", model.value);
    if (!numbers.empty()) {
      // The rate from G to T may be left at 1.
      commands.prset = fmt::format(" {}=fixed({}{})", model.value == "2" ? "tratiopr" : "revmatpr", numbers,
                                   std::ranges::count(numbers, ',') == 4 ? ",1" : "");
    }
  } else if (model.value == "mixed") {
    commands.prset = " aamodelpr=mixed";
  } else if (own_frequencies && matrix != matrices.end()) {
    commands.prset =
        fmt::format(" aamodelpr=fixed(gtr) aarevmatpr=fixed({})",
                    fmt::join(protein_exchange_rates(static_cast<int>(matrix - matrices.begin())), ","));
  } else if (model.type == protein) {
    commands.prset = fmt::format(" aamodelpr=fixed({})", model.value);
  } else {
    commands.lset += " coding=all";
  }
  commands.prset += model.equal_frequencies ? " statefreqpr=fixed(equal)" : "";
}

Translation translate(const NamedModel& model, const std::vector<Term>& terms) {
  Translation commands;
  translate_process(model, terms, commands);
  bool gamma = false;
  bool invariable = false;
  for (const Term& term : std::span(terms).subspan(1)) {
    const auto fix = [&](std::string_view prior) {
      commands.prset += term.numbers.empty() ? "" : fmt::format(" {}=fixed({})", prior, term.numbers);
    };
    if (term.name == "i") {
      invariable = true;
      fix("pinvarpr");
    } else if (term.name == "g" || (term.name.starts_with('g') && io::to_number<int>(term.name.substr(1)))) {
      gamma = true;
      commands.lset += fmt::format(" ngammacat={}", term.name == "g" ? "4" : term.name.substr(1));
      fix("shapepr");
    } else if (term.name == "f" || term.name == "fc" || term.name == "fu") {
      commands.prset += " statefreqpr=fixed(observed)";
      fix("statefreqpr");
    } else if (term.name == "fq" || term.name == "fe") {
      commands.prset += " statefreqpr=fixed(equal)";
    } else if (term.name == "fo") {
      commands.prset += fmt::format(" statefreqpr=dirichlet({})", DivisionSettings(model.type).states());
    } else if (term.name == "asc" && (model.type == standard || model.type == restriction)) {
      commands.lset += " coding=variable";
    } else {
      throw InputError(
          fmt::format("{} is not supported here; there are +I, +G, +F, +FO, +FQ and for morphology +ASC",
                      io::quote("+" + term.name)));
    }
  }
  commands.lset +=
      invariable ? (gamma ? " rates=invgamma" : " rates=propinv") : (gamma ? " rates=gamma" : "");
  return commands;
}

Statement statement_of(const Text& text, int line = 0) {
  Scanner scanner(text, line);
  const std::optional<Token> first = scanner.next();
  return first ? scanner.statement(*first, true) : Statement(text.name, {});
}

}  // namespace

std::optional<DataType> data_type_for(const std::string& model) {
  const NamedModel* named = find_model(terms_of(model).front().name);
  return named == nullptr ? std::nullopt : std::optional(named->type);
}

void apply_model(const std::string& model, const Members& targets, Workspace& workspace,
                 const std::string& origin) {
  const std::vector<Term> terms = terms_of(model);
  const NamedModel* named = find_model(terms.front().name);
  if (named == nullptr) {
    std::vector<std::string_view> names(named_models.size());
    std::ranges::transform(named_models, names.begin(), &NamedModel::name);
    throw InputError(fmt::format("{}: unknown model {}; there are {}", origin, io::quote(terms.front().name),
                                 fmt::join(names, ", ")));
  }
  Members fitting;
  std::ranges::copy_if(targets, std::back_inserter(fitting),
                       [&](int division) { return workspace.divisions[division].type == named->type; });
  if (fitting.empty()) {
    throw InputError(fmt::format("{}: {} is a model for {} data, and there are none", origin,
                                 io::quote(model), name_of(named->type)));
  }
  Translation commands;
  try {
    commands = translate(*named, terms);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", origin, error.what()));
  }
  for (const int division : fitting) {
    // The name says all about the substitutions, and nothing about the tree.
    DivisionSettings& settings = workspace.divisions[division];
    const DivisionSettings defaults(settings.type);
    for (const auto prior :
         {&DivisionSettings::tratio, &DivisionSettings::revmat, &DivisionSettings::frequencies,
          &DivisionSettings::shape, &DivisionSettings::pinvar}) {
      settings.*prior = defaults.*prior;
    }
    for (const int character : workspace.partition.divisions[division]) {
      workspace.ordered[character] = named->name == "ordered";
    }
  }
  Statement lset = statement_of({origin, commands.lset});
  read_options(lset, lset_options(lset, workspace, fitting), "lset");
  Statement prset = statement_of({origin, commands.prset});
  read_options(prset, prset_options(prset, workspace, fitting), "prset");
}

void apply_partitions(const Text& text, const std::string& model, Workspace& workspace) {
  Partition partition;
  std::vector<std::pair<std::string, int>> own_models;
  const auto define = [&](Statement statement, std::string own_model) {
    partition.names.push_back(statement.peek().text);
    own_models.emplace_back(std::move(own_model), statement.peek().line);
    define_charset(statement, workspace);
    partition.divisions.push_back(workspace.charsets[io::lower_case(partition.names.back())]);
  };
  Scanner scanner(text);
  const bool is_nexus = io::lower_case(text.content).find("charset") != std::string::npos &&
                        text.content.find(';') != std::string::npos;
  while (scanner.skip_blanks()) {
    const std::string_view line = scanner.rest().substr(0, scanner.rest().find('\n'));
    if (line.starts_with('#')) {
      scanner.skip_line();
    } else if (is_nexus) {
      if (Statement statement = scanner.statement(*scanner.next(), true);
          !statement.done() && statement.take().is("charset")) {
        define(std::move(statement), "");
      }
    } else {
      const std::size_t comma = line.substr(0, line.find('=')).rfind(',');
      define(statement_of({text.name, std::string(line.substr(comma + 1))}, scanner.line()),
             std::string(io::trim(line.substr(0, comma == std::string_view::npos ? 0 : comma))));
      scanner.skip_line();
    }
  }
  check_partition(partition, workspace.alignment, text.name + ": ");
  workspace.use(std::move(partition));
  if (!model.empty()) {
    apply_model(model, all_divisions(workspace), workspace, "the model");
  }
  for (int division = 0; division < std::ssize(own_models); ++division) {
    DivisionSettings& settings = workspace.divisions[division];
    const auto& [own_model, line] = own_models[division];
    const std::string name = io::lower_case(own_model);
    if (!name.empty() && name != "dna" && name != "aa" && name != "prot" && name != "multi" &&
        name != "morph" && name != "bin") {
      apply_model(own_model, {division}, workspace, fmt::format("{}:{}", text.name, line));
    }
    settings.rate_count = 1;
    for (const Link link :
         {Link::tratio, Link::revmat, Link::frequencies, Link::shape, Link::pinvar, Link::protein_matrix}) {
      settings.groups[static_cast<int>(link)] = ++workspace.last_group;
    }
  }
}

}  // namespace headrace::phylo
