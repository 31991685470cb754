#pragma once

#include <string_view>

namespace headrace {

/// The library's version, as MAJOR.MINOR.PATCH.
std::string_view version();

}  // namespace headrace
