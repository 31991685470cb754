// The exceptions that the library throws. It never prints, exits or aborts.
#pragma once

#include <stdexcept>

namespace headrace {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option or a file is wrong. The message names the cause, with file and line where there is one.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A device, memory or the disk failed or ran out.
class ResourceError : public Error {
 public:
  using Error::Error;
};

/// Memory ran out, or would have passed the context's limit.
class MemoryError : public ResourceError {
 public:
  using ResourceError::ResourceError;
};

/// The caller asked the job to stop.
class Cancelled : public Error {
 public:
  Cancelled() : Error("interrupted") {}
};

}  // namespace headrace
