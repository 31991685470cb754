#include "particles/formats/sections.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "headrace/core/error.hpp"
#include "headrace/io/text.hpp"

namespace headrace::particles {
namespace {

/// The number after the letter in such as `(5E16.8)` or `(8(F9.5))`, or 0.
std::size_t width_in(std::string_view format) {
  const std::size_t letter = format.find_first_of("aAiIeEfF");
  std::size_t width = 0;
  if (letter != std::string_view::npos) {
    std::from_chars(format.data() + letter + 1, format.data() + format.size(), width);
  }
  return width;
}

}  // namespace

Sections::Sections(io::LineReader& lines) : name_(lines.input().name()) {
  Section* section = nullptr;
  bool is_text = false;
  while (const std::optional<std::string_view> whole = lines.next()) {
    const std::string_view line = whole->substr(0, whole->find_last_not_of(" \t") + 1);
    if (line.starts_with("%FLAG")) {
      const auto [entry, is_new] =
          sections_.emplace(io::trim(line.substr(5)), Section{.lines = {lines.line_number()}});
      if (!is_new) {
        lines.fail(fmt::format("there is a second section {}", io::quote(entry->first)));
      }
      section = &entry->second;
    } else if (line.starts_with("%FORMAT") && section != nullptr) {
      section->width = width_in(line.substr(7));
      is_text = line.find_first_of("aA", 7) != std::string_view::npos;
    } else if (!line.empty() && !line.starts_with("%COMMENT") && !line.starts_with("%VERSION")) {
      if (section == nullptr || section->width == 0) {
        lines.fail("a section begins with %FLAG and %FORMAT");
      }
      if (!is_text && line.size() % section->width != 0) {
        lines.fail(fmt::format("the line is cut off, or its fields are not {} wide", section->width));
      }
      section->lines.resize(section->fields.size());
      for (std::size_t first = 0; first < line.size(); first += section->width) {
        section->fields.emplace_back(io::trim(line.substr(first, section->width)));
      }
      section->lines.resize(section->fields.size() + 1, lines.line_number());
    }
  }
}

std::vector<std::string> Sections::flags() const {
  std::vector<std::string> all;
  all.reserve(sections_.size());
  for (const auto& [flag, section] : sections_) {
    all.push_back(flag);
  }
  return all;
}

void Sections::fail(const std::string& flag, std::string_view cause, std::size_t field) const {
  throw InputError(fmt::format("{}:{}: {}", name_, sections_.at(flag).lines[field], cause));
}

const Sections::Section& Sections::find(const std::string& flag, std::int64_t count) const {
  const auto found = sections_.find(flag);
  if (found == sections_.end()) {
    throw InputError(fmt::format("{} has no section {}; is it cut off?", name_, flag));
  }
  const std::size_t size = found->second.fields.size();
  if (count >= 0 && size != static_cast<std::size_t>(count)) {
    fail(flag, fmt::format("{} has {} values, and should have {}", flag, size, count), size);
  }
  return found->second;
}

std::vector<double> Sections::numbers(const std::string& flag, std::int64_t count) const {
  std::vector<double> values;
  for (const std::string& field : find(flag, count).fields) {
    if (!std::isfinite(values.emplace_back(io::to_number(field).value_or(NAN)))) {
      fail(flag, fmt::format("{} in {} is not a finite number", io::quote(field), flag), values.size() - 1);
    }
  }
  return values;
}

std::vector<int> Sections::wholes(const std::string& flag, std::int64_t count, std::int64_t least,
                                  std::int64_t most) const {
  std::vector<int> values;
  for (const std::string& field : find(flag, count).fields) {
    const std::optional<int> value = io::to_number<int>(field);
    if (!value || *value < least || *value > most) {
      fail(flag,
           fmt::format("{} in {} is not a whole number from {} to {}", io::quote(field), flag, least, most),
           values.size());
    }
    values.push_back(*value);
  }
  return values;
}

}  // namespace headrace::particles
