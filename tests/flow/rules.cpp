#include "flow/rules.hpp"

#include "headrace/kernel/stencil.hpp"

namespace headrace::test {
namespace {

struct Line {
  static constexpr int fields = 1;
  static constexpr std::array radius{2};

  template <class Around>
  HEADRACE_HOST_DEVICE void operator()(const Around& u, float* next) const {
    next[0] = 0.5F * u(0, -2) + 0.25F * u(0, 0) + 0.125F * u(0, 1) + (u.index(0) == u.step() ? 1.0F : 0.0F);
  }
};

struct Sheet {
  static constexpr int fields = 1;
  static constexpr std::array radius{1, 1};

  template <class Around>
  HEADRACE_HOST_DEVICE void operator()(const Around& u, float* next) const {
    next[0] = 0.25F * u(0, -1, 0) + 0.125F * u(0, 1, 0) + 0.25F * u(0, 0, -1) + 0.25F * u(0, 1, 1) +
              (u.index(0) + u.step() == u.index(1) ? 1.0F : 0.0F);
  }
};

struct Pair {
  static constexpr int fields = 2;
  static constexpr std::array radius{2, 2};

  template <class Around>
  HEADRACE_HOST_DEVICE void operator()(const Around& at, float* next) const {
    next[0] = 0.5F * at(0, 0, 2) + 0.25F * at(1, -2, 0);
    next[1] = 0.5F * at(1, 0, 0) + 0.25F * at(0, 1, -1);
  }
};

struct Block {
  static constexpr int fields = 1;
  static constexpr std::array radius{1, 1, 1};

  template <class Around>
  HEADRACE_HOST_DEVICE void operator()(const Around& u, float* next) const {
    next[0] = 0.25F * u(0, -1, 0, 0) + 0.25F * u(0, 0, 1, -1) + 0.125F * u(0, 1, -1, 1) +
              0.25F * u(0, 0, 0, 0) + (u.index(0) + u.index(1) == u.index(2) ? 1.0F : 0.0F);
  }
};

}  // namespace

std::vector<flow::Stencil<float>> functors(kernel::ThisExecutor& /*executor*/) {
  return {flow::make_stencil<float>(Line()), flow::make_stencil<float>(Sheet()),
          flow::make_stencil<float>(Pair()), flow::make_stencil<float>(Block())};
}

}  // namespace headrace::test
