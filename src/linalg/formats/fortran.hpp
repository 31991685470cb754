// Numbers in fields of fixed widths, as Fortran's formatted input reads them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/io/line_reader.hpp"
#include "linalg/formats/contents.hpp"

namespace headrace::linalg {

/// Such as `(1P,4D20.12)`: one kind of field, repeated along a line.
struct FortranFormat {
  int per_line = 1;
  int skipped = 0;  ///< Columns before the first field.
  int width = 0;
  int decimals = 0;  ///< Of a number that has no point.
  int scale = 0;     ///< A number without an exponent is divided by ten to this power.
};

/// Throws InputError for one that is not understood.
FortranFormat parse_fortran_format(const Place& place, std::string_view text);

/// The numbers of one READ statement, which begins on a new line.
class FortranFields {
 public:
  /// `what` names the numbers in messages. What was guessed is added to `warnings`.
  FortranFields(const CpuExecutor& cpu, io::LineReader& lines, const FortranFormat& format,
                std::string_view what, std::vector<std::string>& warnings);

  std::int64_t whole();
  /// It is finite.
  double real();
  /// Throws InputError if the last line has more numbers, other than zeros that fill it up.
  void finish();

  Place place() const { return {.name = lines_->input().name(), .line = lines_->line_number()}; }

 private:
  std::string_view next();
  void read_line();
  bool cut_by_widths(std::string_view line);
  void cut_at_blanks(std::string_view line);
  void warn_once(bool& has_warned, std::string_view text);

  const CpuExecutor* cpu_;
  io::LineReader* lines_;
  FortranFormat format_;
  std::string_view what_;
  std::vector<std::string>* warnings_;
  std::vector<std::string_view> fields_;
  std::size_t taken_ = 0;
  bool warned_of_widths_ = false;
  bool warned_of_point_ = false;
};

}  // namespace headrace::linalg
