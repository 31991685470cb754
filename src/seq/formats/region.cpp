#include "headrace/seq/region.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"

namespace headrace::seq {
namespace {

// 1-based and inclusive. An end that is not given is the record's.
struct Range {
  std::optional<std::int64_t> start{};
  std::optional<std::int64_t> end{};
};

std::optional<std::int64_t> parse_position(std::string_view text) {
  std::string digits(text);
  std::erase(digits, ',');
  std::int64_t position = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, position);
  return error == std::errc{} && end == last && digits[0] != '-' ? std::optional(position) : std::nullopt;
}

std::optional<Range> parse_range(std::string_view text) {
  const std::size_t dash = text.find('-');
  const std::string_view start = text.substr(0, dash);
  const std::string_view end = dash == std::string_view::npos ? "" : text.substr(dash + 1);
  const Range range{.start = parse_position(start), .end = parse_position(end)};
  const bool valid =
      (range.start || start.empty()) && (range.end || end.empty()) && (range.start || range.end);
  return valid ? std::optional(range) : std::nullopt;
}

class RegionFinder {
 public:
  RegionFinder(std::string_view text, std::span<const Record> records) : text_(text), records_(records) {}

  Region find() const {
    if (const std::size_t brace = text_.rfind('}');
        text_.starts_with('{') && brace != std::string_view::npos && !has(text_)) {
      return find_braced(text_.substr(1, brace - 1), text_.substr(brace + 1));
    }
    const std::size_t colon = text_.rfind(':');
    if (colon == std::string_view::npos) {
      return resolve(text_, {});
    }
    const std::string_view name = text_.substr(0, colon);
    const std::string_view range = text_.substr(colon + 1);
    if (!has(text_)) {
      return has(name) || parse_range(range) ? resolve(name, require_range(range)) : resolve(text_, {});
    }
    if (has(name) && parse_range(range)) {
      fail(fmt::format("it is both a name and a range of another record; write {{{}}} or {{{}}}:{}", text_,
                       name, range));
    }
    return resolve(text_, {});
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("region {}: {}", io::quote(text_), cause));
  }

  bool has(std::string_view name) const {
    return std::ranges::find(records_, name, &Record::name) != records_.end();
  }

  Range require_range(std::string_view text) const {
    const std::optional<Range> range = parse_range(text);
    if (!range) {
      fail(fmt::format("{} is not a range; write NAME:START-END", io::quote(text)));
    }
    return *range;
  }

  Region find_braced(std::string_view name, std::string_view rest) const {
    if (!rest.empty() && !rest.starts_with(':')) {
      fail("write {NAME}:START-END");
    }
    return resolve(name, rest.empty() ? Range{} : require_range(rest.substr(1)));
  }

  std::size_t index_of(std::string_view name) const {
    const auto count = std::ranges::count(records_, name, &Record::name);
    if (count > 1) {
      fail(fmt::format("{} records are called {}", count, io::quote(name)));
    }
    if (count == 0) {
      const std::string example =
          records_.empty()
              ? ""
              : fmt::format("; write NAME:START-END, with a name such as {}", io::quote(records_[0].name));
      fail(fmt::format("no record is called {}{}", io::quote(name), example));
    }
    return static_cast<std::size_t>(std::ranges::find(records_, name, &Record::name) - records_.begin());
  }

  Region resolve(std::string_view name, const Range& range) const {
    const std::size_t index = index_of(name);
    const std::int64_t length = records_[index].length();
    if (range.start == 0 || range.end == 0) {
      fail("positions start at 1");
    }
    if (range.start && range.end && *range.start > *range.end) {
      fail("its start is after its end");
    }
    if (range.start > length || range.end > length) {
      fail(fmt::format("{} has only {} letters", io::quote(name), length));
    }
    return {.record = index, .begin = range.start.value_or(1) - 1, .end = range.end.value_or(length)};
  }

  std::string_view text_;
  std::span<const Record> records_;
};

}  // namespace

Region find_region(std::string_view text, std::span<const Record> records) {
  return RegionFinder(text, records).find();
}

}  // namespace headrace::seq
