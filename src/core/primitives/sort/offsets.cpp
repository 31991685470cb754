#include "core/primitives/sort/offsets.hpp"

#include <fmt/core.h>

#include <string>

#include "headrace/core/error.hpp"

namespace headrace::sorting {

void refuse_offset(Executor& executor, View<const std::int64_t> offsets, std::int64_t index,
                   std::int64_t keys) {
  const auto read = [&](std::int64_t at) {
    std::int64_t offset = 0;
    executor.download(&offset, &offsets[at], sizeof(offset));
    return offset;
  };
  const std::int64_t offset = read(index);
  std::string rule = fmt::format("the last must be the number of keys, {}", keys);
  if (index == 0 && offset != 0) {
    rule = "the first must be 0";
  } else if (offset > keys) {
    rule = fmt::format("there are only {} keys", keys);
  } else if (index > 0 && offset < read(index - 1)) {
    rule = fmt::format("may not be below the one before it, {}", read(index - 1));
  }
  throw InputError(fmt::format("sort: offset {} of 'segments' is {}, but {}", index, offset, rule));
}

}  // namespace headrace::sorting
