#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace headrace::seq {

/// One column of an alignment, by its CIGAR letter.
enum class Edit : char {
  match = '=',
  mismatch = 'X',
  insertion = 'I',  ///< A query letter against a gap.
  deletion = 'D',   ///< A target letter against a gap.
};

struct EditRun {
  Edit edit = Edit::match;
  std::int64_t length = 0;

  bool operator==(const EditRun&) const = default;
};

/// An alignment's columns from left to right. Neighbouring runs differ, and none is empty.
using Cigar = std::vector<EditRun>;

/// Adds columns on the right, keeping those two rules.
void append(Cigar& cigar, Edit edit, std::int64_t length = 1);

/// For example `12=1X3I4=`.
std::string to_string(const Cigar& cigar);

/// How many columns are of one kind.
std::int64_t count(const Cigar& cigar, Edit edit);

/// How many columns there are.
std::int64_t columns(const Cigar& cigar);

}  // namespace headrace::seq
