// The commands that name characters and taxa.
#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/nearest.hpp"
#include "headrace/io/text.hpp"
#include "phylo/script/workspace.hpp"

namespace headrace::phylo {
namespace {

/// Reads such as `1-.\3 coding 17`, up to a mark or the end.
class ListReader {
 public:
  ListReader(Statement& statement, int count, const std::map<std::string, Members>& sets, const Taxa* taxa)
      : statement_(&statement), count_(count), sets_(&sets), taxa_(taxa), chosen_(count) {}

  Members read() {
    while (!statement_->done() && !statement_->peek().is_mark()) {
      cut_into_pieces(statement_->take());
    }
    while (next_ < pieces_.size()) {
      read_item();
    }
    Members members;
    for (int member = 0; member < count_; ++member) {
      if (chosen_[member]) {
        members.push_back(member);
      }
    }
    return members;
  }

 private:
  bool is_name(const std::string& word) const {
    return sets_->contains(io::lower_case(word)) || (taxa_ != nullptr && taxa_->find(word));
  }

  /// A name may have a hyphen, which otherwise makes a range.
  void cut_into_pieces(const Token& token) {
    if (token.quoted || is_name(token.text)) {
      pieces_.push_back(token.text);
      return;
    }
    for (std::string_view rest = token.text; !rest.empty();) {
      const std::size_t length = std::max<std::size_t>(std::min(rest.find_first_of("-\\"), rest.size()), 1);
      pieces_.emplace_back(rest.substr(0, length));
      rest.remove_prefix(length);
    }
  }

  bool accept(std::string_view piece) {
    const bool found = next_ < pieces_.size() && pieces_[next_] == piece;
    next_ += found ? 1 : 0;
    return found;
  }

  const std::string& take() {
    if (next_ == pieces_.size()) {
      statement_->fail(fmt::format("the list ends after {}", io::quote(pieces_.back())));
    }
    return pieces_[next_++];
  }

  int member(const std::string& piece) const {
    if (const std::optional<int> taxon = taxa_ == nullptr ? std::nullopt : taxa_->find(piece)) {
      return *taxon;
    }
    const std::optional<std::int64_t> number = piece == "." ? count_ : io::to_number<std::int64_t>(piece);
    if (number && (*number < 1 || *number > count_)) {
      statement_->fail(fmt::format("there is no {} {}: the matrix has {}",
                                   taxa_ == nullptr ? "character" : "taxon", *number, count_));
    }
    if (!number) {
      std::vector<std::string> names = taxa_ == nullptr ? std::vector<std::string>() : taxa_->names();
      for (const auto& [name, members] : *sets_) {
        names.push_back(name);
      }
      statement_->fail(fmt::format("unknown {} {}{}", taxa_ == nullptr ? "charset" : "taxon or taxset",
                                   io::quote(piece), io::did_you_mean(io::nearest(piece, names))));
    }
    return static_cast<int>(*number) - 1;
  }

  void read_item() {
    const std::string& piece = take();
    if (const auto set = sets_->find(io::lower_case(piece)); set != sets_->end()) {
      for (const int member : set->second) {
        chosen_[member] = true;
      }
      return;
    }
    const bool is_all = io::lower_case(piece) == "all" && !is_name(piece);
    const int first = is_all ? 0 : member(piece);
    const int last = is_all ? count_ - 1 : (accept("-") ? member(take()) : first);
    const int stride = accept("\\") ? io::to_number<int>(take()).value_or(0) : 1;
    if (last < first || stride < 1) {
      statement_->fail(fmt::format("the range {}-{} runs backward, or its stride is not a positive number",
                                   first + 1, last + 1));
    }
    for (std::int64_t member = first; member <= last; member += stride) {
      chosen_[member] = true;
    }
  }

  Statement* statement_;
  int count_;
  const std::map<std::string, Members>* sets_;
  const Taxa* taxa_;
  std::vector<std::string> pieces_;
  std::size_t next_ = 0;
  std::vector<bool> chosen_;
};

std::string read_name(Statement& statement, std::string_view what) {
  statement.accept('*');
  return io::lower_case(statement.word(what).text);
}

void define_set(Statement& statement, Workspace& workspace, std::map<std::string, Members>& sets,
                Members (*read)(Statement&, const Workspace&)) {
  const std::string name = read_name(statement, "a name");
  statement.expect('=');
  Members members = read(statement, workspace);
  // RAxML's habit of commas between the ranges is common.
  while (statement.accept(',')) {
    const Members more = read(statement, workspace);
    Members both;
    std::ranges::set_union(members, more, std::back_inserter(both));
    members = std::move(both);
  }
  statement.expect_end();
  if (const auto old = sets.find(name); old != sets.end() && old->second != members) {
    workspace.note(statement.located(fmt::format("the set {} is defined anew", io::quote(name))));
  }
  sets[name] = std::move(members);
}

}  // namespace

Members read_characters(Statement& statement, const Workspace& workspace) {
  return ListReader(statement, workspace.alignment.characters(), workspace.charsets, nullptr).read();
}

Members read_taxa(Statement& statement, const Workspace& workspace) {
  const Taxa& taxa = workspace.alignment.taxa;
  return ListReader(statement, taxa.size(), workspace.taxsets, &taxa).read();
}

void define_charset(Statement& statement, Workspace& workspace) {
  define_set(statement, workspace, workspace.charsets, read_characters);
}

void define_taxset(Statement& statement, Workspace& workspace) {
  define_set(statement, workspace, workspace.taxsets, read_taxa);
}

void check_partition(const Partition& partition, const Alignment& alignment, const std::string& place) {
  const auto called = [&](int division) {
    return fmt::format("{} ({})", division + 1, partition.names[division]);
  };
  std::vector<int> owners(alignment.characters(), -1);
  for (int division = 0; division < std::ssize(partition.divisions); ++division) {
    const Members& characters = partition.divisions[division];
    if (characters.empty()) {
      throw InputError(fmt::format("{}division {} has no characters", place, called(division)));
    }
    const DataType type = alignment.types[characters.front()];
    for (const int character : characters) {
      if (owners[character] >= 0) {
        throw InputError(fmt::format("{}divisions {} and {} overlap: both have character {}", place,
                                     called(owners[character]), called(division), character + 1));
      }
      if (family_of(alignment.types[character]) != family_of(type)) {
        throw InputError(fmt::format("{}division {} mixes {} data with {} data, at character {}", place,
                                     called(division), name_of(type), name_of(alignment.types[character]),
                                     character + 1));
      }
      owners[character] = division;
    }
  }
  if (const auto first = std::ranges::find(owners, -1); first != owners.end()) {
    throw InputError(fmt::format("{}character {} is in no division ({} in all are not)", place,
                                 first - owners.begin() + 1, std::ranges::count(owners, -1)));
  }
}

void define_partition(Statement& statement, Workspace& workspace) {
  const std::string name = read_name(statement, "a name");
  const std::string place = statement.located("");
  statement.expect('=');
  const std::int64_t count = statement.whole(1, workspace.alignment.characters());
  statement.expect(':');
  Partition partition;
  do {
    const bool is_one_word = statement.peek(1).text.empty() || statement.peek(1).is_mark();
    partition.names.push_back(statement.peek().text + (is_one_word ? "" : " ..."));
    partition.divisions.push_back(read_characters(statement, workspace));
  } while (statement.accept(','));
  statement.expect_end();
  if (std::ssize(partition.divisions) != count) {
    statement.fail(fmt::format("the partition is said to have {} divisions, and has {}", count,
                               partition.divisions.size()));
  }
  check_partition(partition, workspace.alignment, place);
  workspace.partitions.emplace_back(name, std::move(partition));
}

void define_constraint(Statement& statement, Workspace& workspace) {
  Constraint constraint{.name = statement.word("a name").text};
  // Older versions of MrBayes had a probability here, of which only -1 and 100 were ever honoured.
  if (io::to_number(statement.peek().text)) {
    statement.take();
  } else if (!statement.peek().is('=')) {
    constraint.is_hard = statement.one_of({"hard", "negative", "partial"}, "kind of constraint") == 0;
  }
  statement.expect('=');
  constraint.taxa = read_taxa(statement, workspace);
  if (!constraint.is_hard && statement.accept(':')) {
    read_taxa(statement, workspace);
  }
  statement.expect_end();
  workspace.constraints.push_back(std::move(constraint));
}

void set_character_type(Statement& statement, Workspace& workspace) {
  const std::size_t type = statement.one_of({"unordered", "ordered", "irreversible"}, "character type");
  if (type == 2) {
    refuse(statement, "ctype irreversible");
  }
  statement.expect(':');
  for (const int character : read_characters(statement, workspace)) {
    workspace.ordered[character] = type == 1;
  }
  statement.expect_end();
}

void set_outgroup(Statement& statement, Workspace& workspace) {
  const Members taxa = read_taxa(statement, workspace);
  statement.expect_end();
  if (taxa.size() != 1) {
    statement.fail("the outgroup must be one taxon");
  }
  workspace.outgroup = taxa.front();
}

}  // namespace headrace::phylo
