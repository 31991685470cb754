#include "phylo/script/workspace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/nearest.hpp"
#include "headrace/io/text.hpp"

namespace headrace::phylo {

DivisionSettings::DivisionSettings(DataType data_type) : type(family_of(data_type)) {
  revmat = {Prior::Family::dirichlet, std::vector<double>(states() * (states() - 1) / 2, 1)};
  frequencies = {Prior::Family::dirichlet, std::vector<double>(states(), 1)};
  if (type == DataType::standard || type == DataType::restriction) {
    coding = type == DataType::standard ? coding::variable : coding::no_absence;
  }
}

int DivisionSettings::states() const {
  return type == DataType::dna ? 4 : (type == DataType::protein ? 20 : 2);
}

void Workspace::load(Alignment matrix, const std::string& name) {
  Workspace fresh{.alignment = std::move(matrix), .trees = std::move(trees)};
  // What `set`, `mcmcp`, `sump` and `sumt` have set belongs to no matrix.
  fresh.course = course;
  fresh.sampling = sampling;
  fresh.stones = stones;
  fresh.stones_burn_in = stones_burn_in;
  fresh.random_start = random_start;
  fresh.sump = std::move(sump);
  fresh.sumt = std::move(sumt);
  fresh.folder = folder;
  fresh.notes = std::move(notes);
  *this = std::move(fresh);

  excluded.resize(alignment.characters());
  ordered.resize(alignment.characters());
  deleted.resize(alignment.taxa.size());
  Partition by_type;
  by_type.divisions.resize(std::ranges::max(alignment.ranges) + 1);
  by_type.names.resize(by_type.divisions.size());
  for (int character = 0; character < alignment.characters(); ++character) {
    by_type.divisions[alignment.ranges[character]].push_back(character);
  }
  partitions.emplace_back("default", by_type);
  use(std::move(by_type));
  set_filename(name);
}

void Workspace::use(Partition chosen) {
  partition = std::move(chosen);
  divisions.clear();
  for (const Members& characters : partition.divisions) {
    divisions.emplace_back(alignment.types[characters.front()]);
  }
}

void Workspace::set_filename(const std::string& name) {
  filename = name;
  sump.files.name = sumt.files.name = name;
  sump.files.output = sumt.files.output = "";
}

void Workspace::note(std::string text) {
  if (std::ranges::find(notes, text) == notes.end()) {
    notes.push_back(std::move(text));
  }
}

void Workspace::need_matrix(const Statement& statement) const {
  if (divisions.empty()) {
    statement.fail("this needs a matrix, and none has been read");
  }
}

int Workspace::tree_named(Statement& statement) const {
  const Token& name = statement.word("a tree's name");
  std::vector<std::string> names;
  for (int tree = static_cast<int>(trees.size()) - 1; tree >= 0; --tree) {
    if (name.is(io::lower_case(trees[tree].name))) {
      return tree;
    }
    names.push_back(trees[tree].name);
  }
  statement.fail(fmt::format("no trees block has given a tree {}{}", io::quote(name.text),
                             io::did_you_mean(io::nearest(name.text, names))));
}

Members all_divisions(const Workspace& workspace) {
  Members all(workspace.divisions.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

void read_options(Statement& statement, std::vector<Choice> options, std::string_view command) {
  for (Choice& option : options) {
    option.action = [&statement, action = std::move(option.action)] {
      statement.expect('=');
      action();
    };
  }
  const std::string what = fmt::format("{} option", command);
  while (!statement.done()) {
    statement.choose(options, what);
    statement.accept(',');
  }
}

void add_ignored(std::vector<Choice>& options, Statement& statement, Workspace& workspace,
                 std::initializer_list<std::string_view> names, std::string_view reason) {
  for (const std::string_view name : names) {
    options.push_back({name, [&statement, &workspace, name, reason] {
                         if (!reason.empty()) {
                           workspace.note(
                               statement.located(fmt::format("{} has no effect: {}", name, reason)));
                         }
                         statement.skip_value();
                       }});
  }
}

void refuse(const Statement& statement, std::string_view what) {
  statement.fail(fmt::format("{} is not supported", what));
}

}  // namespace headrace::phylo
