#include "linalg/formats/fortran.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "headrace/io/text.hpp"
#include "linalg/formats/numbers.hpp"

namespace headrace::linalg {
namespace {

constexpr auto nowhere = std::string_view::npos;

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

/// The type keeps products of them in range.
std::optional<std::int16_t> take_small_number(std::string_view& text) {
  std::int16_t number = 0;
  const auto [end, error] =
      std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  if (error != std::errc()) {
    return std::nullopt;
  }
  text.remove_prefix(end - std::to_address(text.begin()));
  return number;
}

/// Old compilers wrote a blank for the plus of an exponent. Any other shows that the fields are out of step.
bool is_one_number(std::string_view field) {
  const std::size_t blank = field.find_first_of(" \t");
  return !field.empty() &&
         (blank == nowhere || (io::lower_case(field.substr(blank - 1, 1)).find_first_of("ed") == 0 &&
                               field.find_first_of(" \t", blank + 1) == nowhere));
}

}  // namespace

FortranFormat parse_fortran_format(const Place& place, std::string_view text) {
  std::string compact = io::lower_case(text);
  std::erase_if(compact, io::is_blank);
  std::string_view rest = compact;
  FortranFormat format;
  int skipped_in_group = 0;
  bool in_group = false;
  take_prefix(rest, "(");
  for (bool is_prefix = true; is_prefix; take_prefix(rest, ",")) {
    const int number = take_small_number(rest).value_or(1);
    if (take_prefix(rest, "p")) {
      format.scale = number;
    } else if (take_prefix(rest, "x")) {
      (in_group ? skipped_in_group : format.skipped) = number;
    } else {
      format.per_line *= number;
      is_prefix = !in_group && take_prefix(rest, "(");
      in_group = true;
    }
  }
  const bool is_whole = take_prefix(rest, "i");
  const bool has_letter =
      is_whole || std::ranges::any_of(std::array{"es", "en", "e", "d", "f", "g"},
                                      [&](const char* letters) { return take_prefix(rest, letters); });
  format.width = take_small_number(rest).value_or(0);
  const int decimals = take_prefix(rest, ".") ? take_small_number(rest).value_or(-1) : 0;
  if (take_prefix(rest, "e")) {
    take_small_number(rest);  // The digits of the exponent matter only for writing.
  }
  if (!has_letter || std::min(format.width, format.per_line) < 1 ||
      std::min({decimals, format.skipped, skipped_in_group}) < 0 || rest.find_first_not_of(')') != nowhere) {
    place.fail(
        fmt::format("the Fortran format {} is not understood: it should be like (16I5) or (1P,4E20.12)",
                    io::quote(text)));
  }
  format.width += skipped_in_group;
  format.decimals = is_whole ? 0 : decimals;
  format.scale = is_whole ? 0 : format.scale;
  return format;
}

FortranFields::FortranFields(const CpuExecutor& cpu, io::LineReader& lines, const FortranFormat& format,
                             std::string_view what, std::vector<std::string>& warnings)
    : cpu_(&cpu), lines_(&lines), format_(format), what_(what), warnings_(&warnings) {}

std::int64_t FortranFields::whole() {
  const std::string_view field = next();
  const auto value = io::to_number<std::int64_t>(field);
  if (!value) {
    lines_->fail(fmt::format("{} among the {} is not a whole number", io::quote(field), what_));
  }
  return *value;
}

double FortranFields::real() {
  const std::string_view field = next();
  const bool has_point = field.find('.') != nowhere;
  if (const auto value = has_point && format_.scale == 0 ? io::to_number(field) : std::nullopt;
      value && std::isfinite(*value)) {
    return *value;
  }
  // The exponent is changed in the text, so that the number is rounded only once.
  const std::size_t mark = std::min(field.find_first_of("EeDdQq+-", 1), field.size());
  const std::string_view digits = field.substr(0, mark);
  const std::string_view after = field.substr(mark);
  const std::optional<std::int16_t> exponent =
      after.empty() ? -format_.scale
                    : io::to_number<std::int16_t>(io::trim(after.substr(after.front() > '9' ? 1 : 0)));
  const std::optional<double> mantissa = io::to_number(digits);
  if (!exponent || !mantissa || !std::isfinite(*mantissa)) {
    finite_real(place(), field);
    lines_->fail(fmt::format("the exponent of {} is out of range", io::quote(field)));
  }
  const int implied = has_point ? 0 : format_.decimals;
  if (implied > 0 && *mantissa != 0) {
    warn_once(warned_of_point_,
              fmt::format("{} has no point, so as in Fortran its last {} digits are decimals",
                          io::quote(field), implied));
  }
  return finite_real(place(), fmt::format("{}e{}", digits, *exponent - implied));
}

void FortranFields::finish() {
  for (; taken_ < fields_.size(); ++taken_) {
    if (to_real(fields_[taken_]) != 0.0) {
      lines_->fail(fmt::format("there are more {} than the header announces", what_));
    }
  }
}

std::string_view FortranFields::next() {
  while (taken_ == fields_.size()) {
    read_line();
  }
  return fields_[taken_++];
}

void FortranFields::read_line() {
  cpu_->cancellation().throw_if_requested();
  if (!lines_->peek()) {
    lines_->fail(fmt::format("the file is cut off in the {}", what_));
  }
  const auto [line, ends_line] = lines_->next_part();
  if (!ends_line) {
    lines_->fail("the line is too long for its format");
  }
  taken_ = 0;
  if (cut_by_widths(line)) {
    return;
  }
  if (lines_->at_hand_from(line).size() == line.size()) {
    lines_->fail(fmt::format("the file is cut off in the {}", what_));
  }
  cut_at_blanks(line);
}

bool FortranFields::cut_by_widths(std::string_view line) {
  const auto width = static_cast<std::size_t>(format_.width);
  // Cards may have their serial numbers beyond the fields.
  line = line.substr(std::min<std::size_t>(format_.skipped, line.size()), width * format_.per_line);
  const std::size_t with_blanks = line.size();
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  fields_.clear();
  for (std::size_t first = 0; first < line.size(); first += width) {
    fields_.push_back(io::trim(line.substr(first, width)));
  }
  return fields_.size() * width <= with_blanks && std::ranges::all_of(fields_, is_one_number);
}

// SciPy, for one, writes its values a column narrower than it declares.
void FortranFields::cut_at_blanks(std::string_view line) {
  fields_.clear();
  for (std::string_view word = io::take_word(line); !word.empty(); word = io::take_word(line)) {
    fields_.push_back(word);
    if (std::ssize(word) > format_.width || std::ssize(fields_) > format_.per_line) {
      lines_->fail(fmt::format("the {} do not fit their format of {} fields of {} characters", what_,
                               format_.per_line, format_.width));
    }
  }
  warn_once(warned_of_widths_,
            fmt::format("the {} do not keep their declared width of {}, and are told apart by blanks", what_,
                        format_.width));
}

void FortranFields::warn_once(bool& has_warned, std::string_view text) {
  if (!std::exchange(has_warned, true)) {
    warnings_->push_back(place().say(text));
  }
}

}  // namespace headrace::linalg
