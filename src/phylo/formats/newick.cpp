#include "phylo/formats/newick.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"
#include "phylo/formats/nexus_matrix.hpp"

namespace headrace::phylo {

bool NamedTree::has_lengths() const {
  return std::none_of(clades.begin() + 1, clades.end(),
                      [](const Clade& clade) { return std::isnan(clade.length); });
}

Clades NamedTree::numbered(const Taxa& taxa) const {
  Clades renumbered = clades;
  std::vector<bool> seen(taxa.size());
  for (Clade& clade : renumbered) {
    if (clade.taxon < 0) {
      continue;
    }
    const std::string& label = labels[clade.taxon];
    const std::optional<int> named = taxa.find(label);
    const int number = named ? *named + 1 : io::to_number<int>(label).value_or(0);
    if (number < 1 || number > taxa.size()) {
      throw InputError(
          fmt::format("{}the tree has the unknown taxon {}{}", place, io::quote(label), taxa.guess(label)));
    }
    clade.taxon = number - 1;
    if (seen[clade.taxon]) {
      throw InputError(fmt::format("{}the tree has {} twice", place, io::quote(taxa.names()[clade.taxon])));
    }
    seen[clade.taxon] = true;
  }
  return renumbered;
}

NamedTree read_newick(Statement& statement) {
  statement.expect('(');
  NamedTree tree{.place = statement.located(""), .clades = Clades(1)};
  const auto read_length = [&](int clade) {
    if (statement.accept(':')) {
      tree.clades[clade].length = statement.number(0, 1e12);
    }
  };
  for (int open = 0; open >= 0;) {
    tree.clades.push_back({.parent = open});
    const int clade = static_cast<int>(tree.clades.size()) - 1;
    if (statement.accept('(')) {
      open = clade;
      continue;
    }
    tree.clades[clade].taxon = static_cast<int>(tree.labels.size());
    tree.labels.push_back(statement.word("a taxon").text);
    read_length(clade);
    while (open >= 0 && !statement.accept(',')) {
      statement.expect(')');
      if (!statement.done() && !statement.peek().is_mark()) {
        statement.take();
      }
      read_length(open);
      open = tree.clades[open].parent;
    }
  }
  statement.expect_end();
  return tree;
}

bool read_trees_block(Scanner& scanner, Taxa& translated, const std::function<void(NamedTree)>& take) {
  std::unordered_map<std::string, std::string> translation;
  while (scanner.skip_blanks()) {
    const std::optional<Token> first = next_in_block(scanner, "trees");
    if (!first) {
      return true;
    }
    Statement statement = scanner.statement(*first);
    const Token& command = statement.take();
    if (command.is("translate")) {
      translated = {};
      while (!statement.done()) {
        const std::string& key = statement.word("a taxon's number").text;
        const std::string& name = statement.word("a taxon's name").text;
        if (!translation.emplace(key, name).second || !translated.add(name)) {
          statement.fail(fmt::format("the name {} or its number is a duplicate", io::quote(name)));
        }
        statement.accept(',');
      }
    } else if (command.is("tree") || command.is("utree")) {
      statement.accept('*');
      const std::string& name = statement.word("the tree's name").text;
      statement.expect('=');
      NamedTree tree = read_newick(statement);
      tree.name = name;
      for (std::string& label : tree.labels) {
        if (const auto found = translation.find(label); found != translation.end()) {
          label = found->second;
        }
      }
      take(std::move(tree));
    }
  }
  return false;
}

bool read_trees(const Text& text, Taxa& translated, const std::function<void(NamedTree)>& take) {
  Scanner scanner(text);
  bool whole = true;
  while (const std::optional<Token> first = scanner.next()) {
    if (first->is("#nexus")) {
      continue;
    }
    Statement statement = scanner.statement(*first, true);
    if (!first->is("begin")) {
      if (!statement.done()) {
        take(read_newick(statement));
      }
    } else if (statement.peek(1).is("trees")) {
      whole = read_trees_block(scanner, translated, take);
    } else {
      skip_block(scanner, io::quote(statement.peek(1).text));
    }
  }
  return whole;
}

}  // namespace headrace::phylo
