#pragma once

#include <string_view>

namespace headrace::seq {

/// All that `is_residue` accepts, in upper case.
constexpr std::string_view residues = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*";

}  // namespace headrace::seq
