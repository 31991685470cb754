// Heat spreads from a hot edge across a plate. Compiled by nvcc, the same file serves a GPU too.
#include <array>
#include <cstdio>
#include <vector>

#include "headrace/kernel/stencil.hpp"

struct Heat {
  static constexpr int fields = 1;
  static constexpr std::array radius{1, 1};
  float rate;

  template <class Around>
  HEADRACE_HOST_DEVICE void operator()(const Around& u, float* next) const {
    next[0] = u(0, 0, 0) + rate * (u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1) - 4 * u(0, 0, 0));
  }
};

int main() {
  namespace flow = headrace::flow;
  constexpr int side = 33;
  std::vector<float> plate(side * side);
  std::fill_n(plate.begin(), side, 100);

  headrace::Context context;
  const flow::Stencil<float> heat = flow::make_stencil<float>(Heat{0.2F});
  flow::stencil(context, heat, {{side, side}, {headrace::view_of(plate)}}, {.steps = 4000});
  std::printf("the middle is at %.1f degrees\n", plate[plate.size() / 2]);
}
