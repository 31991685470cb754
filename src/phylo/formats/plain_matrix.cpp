#include "phylo/formats/plain_matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"

namespace headrace::phylo {
namespace {

struct Line {
  std::string_view text;
  int number;
};

struct Record {
  std::string name;
  int line = 0;
  std::vector<Line> pieces{};
  std::int64_t length = 0;

  void add(Line piece) {
    pieces.push_back(piece);
    length += std::ssize(piece.text) - std::ranges::count_if(piece.text, io::is_blank);
  }
};

/// Without blank lines and comments.
std::vector<Line> lines_of(std::string_view text, std::size_t most = SIZE_MAX) {
  std::vector<Line> lines;
  for (int number = 1; !text.empty() && lines.size() < most; ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (const std::string_view bare = io::trim(line); !bare.empty() && bare[0] != '#' && bare[0] != ';') {
      lines.push_back({bare, number});
    }
  }
  return lines;
}

std::vector<Record> fasta_records(const std::vector<Line>& lines) {
  std::vector<Record> records;
  for (const Line& line : lines) {
    if (line.text.starts_with('>')) {
      std::string_view header = line.text.substr(1);
      records.push_back({.name = std::string(io::take_word(header)), .line = line.number});
    } else {
      records.back().add(line);
    }
  }
  return records;
}

struct PhylipLayout {
  bool interleaved;
  bool ten_letter_names;
};

std::vector<Record> phylip_records(std::span<const Line> lines, std::size_t taxa, std::int64_t characters,
                                   PhylipLayout layout) {
  std::vector<Record> records;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    Line line = lines[index];
    if (layout.interleaved ? index < taxa : records.empty() || records.back().length >= characters) {
      const std::string_view name =
          layout.ten_letter_names ? line.text.substr(0, 10) : io::take_word(line.text);
      line.text.remove_prefix(layout.ten_letter_names ? name.size() : 0);
      records.push_back({.name = std::string(io::trim(name)), .line = line.number});
    }
    (layout.interleaved ? records[index % taxa] : records.back()).add(line);
  }
  return records;
}

/// The layout is the first under which the rows have the header's number and length.
std::vector<Record> phylip_records(const std::string& file, const std::vector<Line>& lines) {
  std::string_view header = lines.front().text;
  const int taxa = io::to_number<int>(io::take_word(header)).value_or(0);
  const int characters = io::to_number<int>(io::take_word(header)).value_or(0);
  if (taxa < 1 || characters < 1) {
    throw InputError(at_line(file, lines.front().number, "expected the numbers of taxa and of characters"));
  }
  std::string complaint;
  for (const PhylipLayout layout : {PhylipLayout{true, false}, {false, false}, {true, true}, {false, true}}) {
    std::vector<Record> records = phylip_records(std::span(lines).subspan(1), taxa, characters, layout);
    const auto odd =
        std::ranges::find_if(records, [&](const Record& row) { return row.length != characters; });
    if (odd == records.end() && std::ssize(records) == taxa) {
      return records;
    }
    if (complaint.empty()) {
      complaint =
          odd == records.end()
              ? at_line(file, lines.back().number,
                        fmt::format("there are {} taxa, but the first line says {}", records.size(), taxa))
              : at_line(file, odd->line,
                        fmt::format("{} has {} characters, but the first line says {} taxa of {}",
                                    io::quote(odd->name), odd->length, taxa, characters));
    }
  }
  throw InputError(complaint);
}

DataType guess_type(const std::vector<Record>& records) {
  std::array<std::int64_t, 256> counts{};
  for (const Record& record : records) {
    for (const Line& piece : record.pieces) {
      for (const char symbol : piece.text) {
        ++counts[static_cast<unsigned char>(symbol)];
      }
    }
  }
  const auto count = [&](std::string_view symbols) {
    std::int64_t sum = 0;
    for (const char symbol : symbols) {
      sum += counts[symbol];
    }
    return sum;
  };
  const std::int64_t bases = count("ACGTUNacgtun");
  const std::int64_t others = count("BDEFHIJKLMOPQRSVWYZbdefhijklmopqrsvwyz");
  if (count("0123456789") > bases + others) {
    return DataType::standard;
  }
  return bases >= 9 * others ? DataType::dna : DataType::protein;
}

}  // namespace

bool is_plain_matrix(const Text& text) {
  const std::vector<Line> lines = lines_of(text.content, 1);
  const char first = lines.empty() ? ' ' : lines.front().text.front();
  return first == '>' || (first >= '0' && first <= '9');
}

Alignment read_plain_matrix(const Text& text, std::optional<DataType> type) {
  const std::vector<Line> lines = lines_of(text.content);
  const std::vector<Record> records =
      lines.front().text.starts_with('>') ? fasta_records(lines) : phylip_records(text.name, lines);
  if (std::ssize(records) > most_taxa || records.front().length > INT32_MAX) {
    throw InputError(fmt::format("{}: the limits are {} taxa and 2^31 characters", text.name, most_taxa));
  }
  type = type ? type : guess_type(records);
  const Alphabet alphabet = alphabet_of(*type);
  Alignment alignment{.types = std::vector(records.front().length, *type),
                      .ranges = std::vector(records.front().length, 0)};
  for (const Record& record : records) {
    const auto fail = [&](int line, std::string_view cause) {
      throw InputError(at_line(text.name, line, fmt::format("{} {}", io::quote(record.name), cause)));
    };
    if (record.name.empty() || !alignment.taxa.add(record.name)) {
      fail(record.line, record.name.empty() ? "is no name" : "is a duplicate name");
    }
    if (record.length != records.front().length || record.length == 0) {
      fail(record.line, fmt::format("has {} characters, and the first taxon {}: is this an alignment?",
                                    record.length, records.front().length));
    }
    std::vector<StateSet>& row = alignment.rows.emplace_back();
    row.reserve(record.length);
    for (const Line& piece : record.pieces) {
      for (const char symbol : piece.text) {
        if (const StateSet states = alphabet[static_cast<unsigned char>(symbol)]; states != 0) {
          row.push_back(states);
        } else if (!io::is_blank(symbol)) {
          fail(piece.number, fmt::format("has {} as character {}, which is no symbol of {} data",
                                         io::quote({&symbol, 1}), row.size() + 1, name_of(*type)));
        }
      }
    }
  }
  return alignment;
}

}  // namespace headrace::phylo
