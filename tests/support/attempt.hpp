#pragma once

#include "headrace/core/error.hpp"

namespace headrace {

/// For fuzzers, to which a refusal is as right an answer as any.
template <class Read>
void attempt(const Read& read) {
  try {
    read();
  } catch (const InputError&) {
    return;
  } catch (const MemoryError&) {
    return;
  }
}

}  // namespace headrace
