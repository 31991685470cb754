#pragma once

#include <gmock/gmock.h>

#include <string>

namespace headrace {

template <class Error>
auto throws_with(const std::string& words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace headrace
