// Finds the start up to a million with the longest Collatz sequence: collatz [cpu|gpu]
#include <algorithm>
#include <headrace/core/buffer.hpp>
#include <headrace/core/context.hpp>
#include <headrace/core/error.hpp>
#include <headrace/kernel/dispatch.hpp>
#include <iostream>
#include <vector>

#include "steps.hpp"

int main(int count, char** arguments) try {
  headrace::Context context({.device = headrace::Device::parse(count > 1 ? arguments[1] : "cpu")});
  headrace::Executor& executor = context.choose({});

  headrace::Buffer<int> steps(executor, 1'000'000);
  headrace::kernel::dispatch(executor, [&](auto& device) { count_steps(device, steps.view()); });

  const std::vector<int> counts = steps.download();
  const auto longest = std::ranges::max_element(counts);
  std::cout << longest - counts.begin() + 1 << " takes " << *longest << " steps, on "
            << to_string(executor.device()) << '\n';
} catch (const headrace::Error& error) {
  std::cerr << "collatz: " << error.what() << '\n';
  return 1;
}
