// Sorts keys, indices, and pairs in segments. With the argument `gpu` it runs on a GPU.
#include "headrace/core/sort.hpp"

#include <cstdint>
#include <iostream>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/context.hpp"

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
  Buffer<float> rain(executor, view_of(rainfall));

  Buffer<float> sorted(executor, rain.size());
  sort(executor, rain.view(), sorted.view());
  Buffer<std::int64_t> indices(executor, rain.size());
  argsort(executor, rain.view(), indices.view(), {.order = Order::descending});
  print("sorted", sorted);
  print("wettest first", indices);

  const std::vector<char> names{'a', 'b', 'c', 'a', 'b', 'c'};
  const std::vector<std::int64_t> offsets{0, 3, 6};
  Buffer<char> stations(executor, view_of(names));
  const Buffer<std::int64_t> days(executor, view_of(offsets));
  sort_pairs(executor, rain.view(), stations.view(), rain.view(), stations.view(), {.segments = days.view()});
  print("rain", rain);
  print("stations", stations);
}
