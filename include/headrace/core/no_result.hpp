#pragma once

#include "headrace/core/error.hpp"

namespace headrace {

/// The input was sound and the job ran, but it came to nothing that can be delivered.
class NoResult : public Error {
 public:
  using Error::Error;
};

}  // namespace headrace
