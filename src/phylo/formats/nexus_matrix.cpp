#include "phylo/formats/nexus_matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"

namespace headrace::phylo {
namespace {

struct TypeRange {
  DataType type;
  int first;  ///< From 1.
  int last;
};

/// What `dimensions` and `format` say.
struct Shape {
  int taxa = 0;
  int characters = 0;
  DataType type = DataType::standard;
  std::vector<TypeRange> mixed{};
  bool interleaved = false;
  std::string unknowns{};  ///< The symbols for gaps and missing data.
  char match = 0;
  std::string symbols{};
  std::string equates{};
};

void read_dimensions(Statement& statement, Shape& shape, std::size_t bytes_left) {
  while (!statement.done()) {
    const std::size_t option = statement.one_of({"ntax", "nchar", "newtaxa"}, "dimension");
    if (option == 2) {
      continue;
    }
    statement.expect('=');
    int& count = option == 0 ? shape.taxa : shape.characters;
    count = static_cast<int>(statement.whole(1, option == 0 ? most_taxa : INT32_MAX));
    if (option == 1 && std::cmp_greater(count, bytes_left)) {
      statement.fail(fmt::format("the file is too short for nchar={}: is it cut off?", count));
    }
  }
}

/// Nothing for `mixed`.
std::optional<DataType> read_type(Statement& statement) {
  const std::size_t type = statement.one_of(
      {"dna", "rna", "protein", "standard", "restriction", "nucleotide", "mixed", "continuous"}, "datatype");
  if (type == 7) {
    statement.fail("continuous characters are not supported");
  }
  return type == 6 ? std::nullopt : std::optional(type == 5 ? DataType::dna : static_cast<DataType>(type));
}

void read_mixed_types(Statement& statement, Shape& shape) {
  shape.mixed.clear();
  statement.expect('(');
  do {
    const std::optional<DataType> type = read_type(statement);
    statement.expect(':');
    std::string range;
    while (!statement.done() && !statement.peek().is_mark()) {
      range += statement.take().text;
    }
    const std::size_t dash = range.find('-');
    const std::string end = dash == std::string::npos ? range : range.substr(dash + 1);
    const int first = io::to_number<int>(range.substr(0, dash)).value_or(0);
    const int last = end == "." ? shape.characters : io::to_number<int>(end).value_or(0);
    if (!type || first < 1 || last < first || last > shape.characters) {
      statement.fail(fmt::format("expected a datatype and a range within 1-{}, but found the range {}",
                                 shape.characters, io::quote(range)));
    }
    shape.mixed.push_back({*type, first, last});
  } while (statement.accept(','));
  statement.expect(')');
}

void read_format(Statement& statement, Shape& shape) {
  const auto value = [&] {
    statement.expect('=');
    return statement.take().text;
  };
  const auto symbol = [&] {
    const std::string text = value();
    if (text.size() != 1) {
      statement.fail(fmt::format("expected one symbol, but found {}", io::quote(text)));
    }
    return text.front();
  };
  const auto toggle = [&] { return !statement.accept('=') || statement.yes_or_no(); };
  const auto refuse = [&] {
    statement.fail("a matrix that is transposed, of tokens or unlabelled is not supported");
  };
  const auto datatype = [&] {
    statement.expect('=');
    if (const std::optional<DataType> type = read_type(statement)) {
      shape.type = *type;
    } else {
      read_mixed_types(statement, shape);
    }
  };
  const std::vector<Choice> options{
      {"datatype", datatype},
      {"interleaved", [&] { shape.interleaved = toggle(); }},
      {"gap", [&] { shape.unknowns += symbol(); }},
      {"missing", [&] { shape.unknowns += symbol(); }},
      {"matchchar", [&] { shape.match = symbol(); }},
      {"symbols", [&] { shape.symbols = value(); }},
      {"equate", [&] { shape.equates += value(); }},
      {"labels",
       [&] { statement.accept('=') && statement.one_of({"no", "yes", "left"}) == 0 ? refuse() : void(); }},
      {"transpose", [&] { toggle() ? refuse() : void(); }},
      {"tokens", [&] { toggle() ? refuse() : void(); }},
      {"nolabels", refuse},
      {"notokens", [] {}},
      {"respectcase", [&] { toggle(); }}};
  while (!statement.done()) {
    statement.choose(options, "option of format");
  }
}

/// Digits keep their values, and other symbols stand for their places in the list.
void add_symbols(Alphabet& alphabet, std::string symbols) {
  std::erase_if(symbols, io::is_blank);
  for (int state = 0; state < std::ssize(symbols); ++state) {
    if (symbols[state] < '0' || symbols[state] > '9') {
      const StateSet set = state < most_states ? StateSet{1} << state : 0;
      alphabet[static_cast<unsigned char>(symbols[state])] = set;
      const char lowered = io::lower_case(symbols)[state];
      if (symbols.find(lowered) == std::string::npos) {
        alphabet[static_cast<unsigned char>(lowered)] = set;
      }
    }
  }
}

/// From such as `R={AG} X=?`.
void add_equates(Alphabet& alphabet, std::string equates) {
  std::erase_if(equates, io::is_blank);
  for (std::size_t at = equates.find('=', 1); at != std::string::npos && at + 1 < equates.size();
       at = equates.find('=', at + 2)) {
    const bool several = equates[at + 1] == '{' || equates[at + 1] == '(';
    StateSet set = 0;
    for (const char symbol : equates.substr(at + 1, several ? equates.find_first_of("})", at) - at : 1)) {
      set |= alphabet[static_cast<unsigned char>(symbol)];
    }
    alphabet[static_cast<unsigned char>(equates[at - 1])] = set;
  }
}

class MatrixReader {
 public:
  MatrixReader(Scanner& scanner, const Shape& shape, const Taxa& known)
      : scanner_(&scanner), shape_(&shape), expected_taxa_(shape.taxa > 0 ? shape.taxa : known.size()) {
    if (expected_taxa_ == 0 || shape.characters == 0) {
      scanner.fail("the matrix needs `dimensions ntax=... nchar=...;` before it");
    }
    if (known.size() == expected_taxa_) {
      alignment_.taxa = known;
      alignment_.rows.resize(known.size());
    }
    set_types();
    for (std::size_t type = 0; type < alphabets_.size(); ++type) {
      Alphabet& alphabet = alphabets_[type] = alphabet_of(static_cast<DataType>(type));
      if (static_cast<DataType>(type) == DataType::standard) {
        add_symbols(alphabet, shape.symbols);
      }
      for (const char symbol : shape.unknowns) {
        alphabet[static_cast<unsigned char>(symbol)] = any_state;
      }
      add_equates(alphabet, shape.equates);
    }
  }

  Alignment read() {
    while (true) {
      const std::optional<Token> name = scanner_->next();
      if (!name) {
        scanner_->fail("the file ends within the matrix: it is cut off");
      }
      if (name->is(';')) {
        break;
      }
      read_row(taxon_named(name->text));
    }
    if (alignment_.taxa.size() < expected_taxa_) {
      scanner_->fail(
          fmt::format("the matrix has {} taxa, but ntax={}", alignment_.taxa.size(), expected_taxa_));
    }
    for (int taxon = 0; taxon < expected_taxa_; ++taxon) {
      if (std::ssize(alignment_.rows[taxon]) != shape_->characters) {
        scanner_->fail(short_row(taxon, std::ssize(alignment_.rows[taxon])));
      }
    }
    return std::move(alignment_);
  }

 private:
  void set_types() {
    alignment_.types.assign(shape_->characters, shape_->type);
    alignment_.ranges.assign(shape_->characters, 0);
    std::vector<int> listed(shape_->characters, shape_->mixed.empty() ? 1 : 0);
    for (const TypeRange& range : shape_->mixed) {
      for (int character = range.first - 1; character < range.last; ++character) {
        alignment_.types[character] = range.type;
        alignment_.ranges[character] = static_cast<int>(&range - shape_->mixed.data());
        ++listed[character];
      }
    }
    const auto odd = std::ranges::find_if(listed, [](int times) { return times != 1; });
    if (odd != listed.end()) {
      scanner_->fail(fmt::format("datatype=mixed gives character {} {}", odd - listed.begin() + 1,
                                 *odd == 0 ? "no type" : "two types"));
    }
  }

  std::string short_row(int taxon, std::int64_t length) const {
    return fmt::format("{} has {} characters, but nchar={}", io::quote(alignment_.taxa.names()[taxon]),
                       length, shape_->characters);
  }

  int taxon_named(const std::string& name) {
    const std::optional<int> taxon = alignment_.taxa.find(name);
    const bool all_known = alignment_.taxa.size() == expected_taxa_;
    if (taxon && (alignment_.rows[*taxon].empty() || (shape_->interleaved && all_known))) {
      return *taxon;
    }
    if (taxon) {
      scanner_->fail(fmt::format(
          "the name {} is a duplicate{}", io::quote(name),
          shape_->interleaved ? fmt::format(", or the matrix has fewer taxa than ntax={}", expected_taxa_)
                              : ""));
    }
    if (all_known) {
      scanner_->fail(fmt::format("{} is not one of the {} taxa{}", io::quote(name), expected_taxa_,
                                 alignment_.taxa.guess(name)));
    }
    if (name.empty()) {
      scanner_->fail("a taxon's name is empty");
    }
    alignment_.taxa.add(name);
    alignment_.rows.emplace_back();
    return alignment_.taxa.size() - 1;
  }

  void read_row(int taxon) {
    first_taxon_ = first_taxon_.value_or(taxon);
    std::vector<StateSet>& row = alignment_.rows[taxon];
    const auto more_in_line = [&] {
      return scanner_->skip_blanks_in_line() && !scanner_->rest().starts_with(';');
    };
    before_line_ = 0;
    while (std::ssize(row) < shape_->characters) {
      if (more_in_line()) {
        row.push_back(read_cell(taxon));
      } else if (shape_->interleaved) {
        return;
      } else if (!scanner_->skip_blanks()) {
        scanner_->fail("the file ends within the matrix: it is cut off");
      } else if (scanner_->rest().starts_with(';')) {
        scanner_->fail(short_row(taxon, std::ssize(row)));
      } else {
        before_line_ = std::ssize(row);
      }
    }
    // The next row may follow on the same line, if there is room for it.
    if (more_in_line() && (shape_->interleaved || scanner_->rest().find('\n') <= row.size())) {
      fail_in_row(taxon, fmt::format("it has more characters than nchar={}", shape_->characters));
    }
  }

  StateSet read_cell(int taxon) {
    const char symbol = scanner_->take_character();
    const std::size_t character = alignment_.rows[taxon].size();
    if (symbol == shape_->match && symbol != 0) {
      if (alignment_.rows[*first_taxon_].size() <= character) {
        fail_in_row(taxon, "its matchchar has no character of the first taxon to match");
      }
      return alignment_.rows[*first_taxon_][character];
    }
    if (symbol != '{' && symbol != '(') {
      return states_of(symbol, taxon);
    }
    StateSet states = 0;
    while (scanner_->skip_blanks()) {
      const char member = scanner_->take_character();
      if ((member == '}' || member == ')') && states != 0) {
        return states;
      }
      states |= member == ',' || member == '/' ? 0 : states_of(member, taxon);
    }
    scanner_->fail("the file ends within the matrix: it is cut off");
  }

  StateSet states_of(char symbol, int taxon) const {
    const std::size_t character = alignment_.rows[taxon].size();
    const DataType type = alignment_.types[character];
    const StateSet states = alphabets_[static_cast<int>(type)][static_cast<unsigned char>(symbol)];
    if (states == 0) {
      fail_in_row(taxon, fmt::format("character {} is {}, which is no symbol of {} data", character + 1,
                                     io::quote({&symbol, 1}), name_of(type)));
    }
    return states;
  }

  /// A row that is too short runs on into the next name, so the trouble may be on the line before.
  [[noreturn]] void fail_in_row(int taxon, std::string_view cause) const {
    scanner_->fail(fmt::format(
        "in the row of {}, {}{}", io::quote(alignment_.taxa.names()[taxon]), cause,
        before_line_ == 0 ? ""
                          : fmt::format(". If the row ends before this line then {}, or the format lacks "
                                        "interleave=yes",
                                        short_row(taxon, before_line_))));
  }

  Scanner* scanner_;
  const Shape* shape_;
  int expected_taxa_;
  std::array<Alphabet, data_type_names.size()> alphabets_{};
  Alignment alignment_;
  std::optional<int> first_taxon_;
  std::int64_t before_line_ = 0;
};

Taxa read_labels(Statement& statement) {
  Taxa taxa;
  while (!statement.done()) {
    const std::string& name = statement.word("a taxon's name").text;
    if (name.empty() || !taxa.add(name)) {
      statement.fail(fmt::format("the name {} is empty or a duplicate", io::quote(name)));
    }
  }
  return taxa;
}

}  // namespace

std::optional<Token> next_in_block(Scanner& scanner, std::string_view block) {
  std::optional<Token> first = scanner.next();
  while (first && first->is(';')) {
    first = scanner.next();
  }
  if (!first) {
    scanner.fail(fmt::format("the file ends within the {} block: it is cut off, or lacks `end;`", block));
  }
  if (first->is("end") || first->is("endblock")) {
    Statement end = scanner.statement(*first, true);
    end.take();
    end.expect_end();
    return std::nullopt;
  }
  if (first->is("begin")) {
    scanner.fail(fmt::format("a block begins within the {} block, which lacks `end;`", block));
  }
  return first;
}

void skip_block(Scanner& scanner, std::string_view block) {
  while (const std::optional<Token> first = next_in_block(scanner, block)) {
    scanner.statement(*first);
  }
}

Taxa read_taxa_block(Scanner& scanner) {
  Shape shape;
  Taxa taxa;
  while (const std::optional<Token> first = next_in_block(scanner, "taxa")) {
    Statement statement = scanner.statement(*first);
    const Token& command = statement.take();
    if (command.is("dimensions")) {
      read_dimensions(statement, shape, scanner.rest().size());
    } else if (command.is("taxlabels")) {
      taxa = read_labels(statement);
      if (taxa.size() != shape.taxa) {
        statement.fail(fmt::format("taxlabels has {} names, but ntax={}", taxa.size(), shape.taxa));
      }
    }
  }
  return taxa;
}

Alignment read_data_block(Scanner& scanner, const Taxa& known) {
  Shape shape;
  Taxa taxa = known;
  std::optional<Alignment> alignment;
  while (const std::optional<Token> first = next_in_block(scanner, "data")) {
    if (first->is("matrix")) {
      alignment = MatrixReader(scanner, shape, taxa).read();
      continue;
    }
    Statement statement = scanner.statement(*first);
    // Those after the first three only name and label things.
    const std::size_t command =
        statement.one_of({"dimensions", "format", "taxlabels", "title", "link", "blockid", "ids", "options",
                          "charlabels", "statelabels", "charstatelabels", "matrix"},
                         "command");
    if (command == 0) {
      read_dimensions(statement, shape, scanner.rest().size());
      shape.mixed.clear();
    } else if (command == 1) {
      read_format(statement, shape);
    } else if (command == 2) {
      taxa = read_labels(statement);
    }
  }
  if (!alignment) {
    scanner.fail("the block that ends here has no matrix");
  }
  return std::move(*alignment);
}

}  // namespace headrace::phylo
