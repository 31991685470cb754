// Sums, running sums, a selection and the best three. With the argument `gpu` it runs on a GPU.
#include <cstdint>
#include <iostream>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/compact.hpp"
#include "headrace/core/context.hpp"
#include "headrace/core/reduce.hpp"
#include "headrace/core/scan.hpp"
#include "headrace/core/top_k.hpp"

using namespace headrace;

template <class T>
void print(const char* name, const Buffer<T>& buffer) {
  std::cout << name;
  for (const T value : buffer.download()) {
    std::cout << ' ' << value;
  }
  std::cout << '\n';
}

int main(int argument_count, char** arguments) {
  Context context({.device = Device::parse(argument_count > 1 ? arguments[1] : "cpu")});
  Executor& executor = context.choose({});
  const std::vector<float> rainfall{2.5F, 0, 11, 4, 0, 11.5F};
  const Buffer<float> values(executor, view_of(rainfall));

  const double total = reduce(executor, values.view());
  const double most = reduce(executor, values.view(), Operation::max);
  std::cout << "total " << total << ", most " << most << '\n';

  Buffer<float> so_far(executor, values.size());
  scan(executor, values.view(), so_far.view());
  print("so far", so_far);

  const std::vector<std::uint8_t> was_wet{1, 0, 1, 1, 0, 1};
  const Buffer<std::uint8_t> flags(executor, view_of(was_wet));
  Buffer<float> wet(executor, count_flags(executor, flags.view()));
  compact(executor, values.view(), flags.view(), wet.view());
  print("wet", wet);

  Buffer<float> wettest(executor, 3);
  Buffer<std::int64_t> days(executor, 3);
  top_k(executor, values.view(), wettest.view(), days.view());
  print("wettest", wettest);
  print("on days", days);
}
