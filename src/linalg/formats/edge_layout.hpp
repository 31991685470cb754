#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linalg/formats/fields.hpp"

namespace headrace::linalg {

/// How the lines of an edge list are laid out.
struct EdgeLayout {
  char delimiter = ' ';
  std::int64_t first_line = 1;  ///< After the titles and the header.
  bool has_header = false;
  std::size_t least_fields = 2;
  std::size_t most_fields = 2;
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight{};
  bool ids_are_reals = false;  ///< Such as `1.0e+00`, which would otherwise be a name.
  double bytes_per_line = 1;
  std::vector<std::string> warnings{};
};

/// Nothing if the text is a table of numbers that is not an edge list.
std::optional<EdgeLayout> find_edge_layout(std::string_view name, const TextStart& start);

}  // namespace headrace::linalg
