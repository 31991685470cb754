#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "io/points/formats.hpp"
#include "io/words.hpp"

namespace headrace::io {
namespace {

struct Property {
  NumberType type;
  std::optional<NumberType> count_type;  ///< For a list.
};

struct Element {
  std::string name;
  std::uint64_t count = 0;
  std::vector<Property> properties{};
  std::vector<std::string> property_names{};
};

struct Header {
  std::endian order = std::endian::little;
  std::vector<Element> elements;
};

NumberType type_named(std::string_view word, const PointSink& sink) {
  // Both in the order of NumberType.
  for (std::string_view names : {"char uchar short ushort int uint long ulong float double",
                                 "int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64"}) {
    for (int type = 0; !names.empty(); ++type) {
      if (take_word(names) == word) {
        return static_cast<NumberType>(type);
      }
    }
  }
  sink.fail(quote(word) + " is not a type of PLY");
}

void add_property(std::string_view words, Element& element, const PointSink& sink) {
  std::string_view word = take_word(words);
  std::optional<NumberType> count_type;
  if (word == "list") {
    count_type = type_named(take_word(words), sink);
    word = take_word(words);
  }
  element.properties.push_back({type_named(word, sink), count_type});
  element.property_names.emplace_back(take_word(words));
}

Header read_header(const std::function<std::string()>& next_line, const PointSink& sink) {
  Header header;
  while (true) {
    const std::string line = lower_case(next_line());
    std::string_view words = line;
    const std::string_view keyword = take_word(words);
    if (keyword == "end_header") {
      break;
    }
    if (keyword == "format") {
      header.order = take_word(words) == "binary_big_endian" ? std::endian::big : std::endian::little;
    } else if (keyword == "element") {
      const std::string_view name = take_word(words);
      const std::optional<std::uint64_t> count = to_number<std::uint64_t>(take_word(words));
      if (!count) {
        sink.fail("the header's line " + quote(line) + " has no count");
      }
      header.elements.push_back({std::string(name), *count});
    } else if (keyword == "property" && !header.elements.empty()) {
      add_property(words, header.elements.back(), sink);
    }
  }
  std::erase_if(header.elements, [](const Element& element) { return element.properties.empty(); });
  if (std::ranges::count(header.elements, "vertex", &Element::name) != 1) {
    sink.fail("a PLY file must have one element 'vertex'");
  }
  return header;
}

/// `read(type)` gives the next value, and `finish(point, index)` ends a record, with a point if it is a
/// vertex.
template <class Read, class Finish>
void read_element(const Element& element, PointSink& sink, const Read& read, const Finish& finish) {
  const bool is_vertex = element.name == "vertex";
  std::array<std::size_t, 3> columns{};
  if (is_vertex) {
    columns = sink.choose_columns(element.property_names, element.properties.size());
    if (std::ranges::any_of(
            columns, [&](std::size_t column) { return element.properties[column].count_type.has_value(); })) {
      sink.fail("a coordinate cannot be a list");
    }
    sink.expect(element.count, 2 * element.properties.size());
  }
  std::vector<double> values(element.properties.size());
  for (std::uint64_t index = 0; index < element.count; ++index) {
    for (std::size_t column = 0; column < values.size(); ++column) {
      const Property& property = element.properties[column];
      const double length = property.count_type ? read(*property.count_type) : 1;
      if (!(length >= 0 && length <= INT32_MAX)) {
        sink.fail(fmt::format("{} {} has a list of length {}", element.name, index + 1, length));
      }
      for (int item = 0; item < length; ++item) {
        values[column] = read(property.type);
      }
    }
    const Coordinates point{values[columns[0]], values[columns[1]], values[columns[2]]};
    finish(is_vertex ? &point : nullptr, index);
  }
}

}  // namespace

void read_ascii_ply(LineReader lines, PointSink& sink) {
  const auto next_line = [&] {
    const std::optional<std::string_view> line = lines.next();
    if (!line) {
      lines.fail("the file is cut off in its header");
    }
    return std::string(*line);
  };
  Words words(lines);
  for (const Element& element : read_header(next_line, sink).elements) {
    const std::string what = "a number of the element " + quote(element.name);
    const auto finish = [&](const Coordinates* point, std::uint64_t) {
      // A record that is short takes words from the next line, and shows there.
      std::string_view rest = words.rest_of_line();
      if (to_number(take_word(rest))) {
        lines.fail("this line, or the one before it, has another number of values than the header says");
      }
      if (point != nullptr) {
        sink.add(*point, lines);
      }
    };
    read_element(element, sink, [&](NumberType) { return words.number(what); }, finish);
  }
  if (!words.next().empty()) {
    lines.fail("there is more than the header announces");
  }
}

void read_binary_ply(ByteReader bytes, PointSink& sink) {
  const auto next_line = [&] {
    std::string line;
    while (!line.ends_with('\n')) {
      line += *bytes.take(1, "its header");
    }
    return line;
  };
  const Header header = read_header(next_line, sink);
  for (const Element& element : header.elements) {
    const std::string part = "the element " + quote(element.name);
    const auto read = [&](NumberType type) {
      return load(type, bytes.take(bytes_in(type), part), header.order);
    };
    read_element(element, sink, read, [&](const Coordinates* point, std::uint64_t index) {
      if (point != nullptr) {
        sink.add_record(*point, index);
      }
    });
  }
  constexpr std::uint64_t line_ending = 2;
  if (const std::uint64_t left = bytes.skip_rest(); left > line_ending) {
    bytes.fail(fmt::format("there are {} bytes more than the header announces", left));
  }
}

}  // namespace headrace::io
