// Guessing what a mistyped word was meant to be.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace headrace::io {

/// The names that are fewest edits from the word, or that it abbreviates, whatever the letter case and the
/// leading dashes. There are none if more than a third of the letters would have to change.
std::vector<std::string> nearest(std::string_view word, const std::vector<std::string>& names);

/// The end of an error message: `; did you mean 'a' or 'b'?`, or nothing if there are no names.
std::string did_you_mean(const std::vector<std::string>& names);

}  // namespace headrace::io
