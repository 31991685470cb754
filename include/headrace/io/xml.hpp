#pragma once

#include <string>
#include <string_view>

namespace headrace::io {

/// Any bytes as the text of an XML element or attribute. What XML cannot hold (control characters, and bytes
/// that are not UTF-8) becomes U+FFFD.
std::string escape_xml(std::string_view text);

}  // namespace headrace::io
