#pragma once

#include <tuple>

/// Lists the members of a structure for checkpoints and for other ranks: see kernel/fields.hpp.
#define HEADRACE_FIELDS(...)      \
  auto fields() {                 \
    return std::tie(__VA_ARGS__); \
  }                               \
  auto fields() const {           \
    return std::tie(__VA_ARGS__); \
  }
