#include "headrace/flow/stencil.hpp"

#include <array>
#include <numbers>
#include <random>

#include "flow/rules.hpp"
#include "flow/stencil/compiler.hpp"
#include "flow/support.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "support/files.hpp"

namespace headrace::test {
namespace {

using flow::Edge;
using testing::HasSubstr;
using Arrays = std::vector<std::vector<float>>;
using Sizes = std::vector<std::int64_t>;

constexpr std::array<std::array<int, 3>, 4> radii{{{2}, {1, 1}, {2, 2}, {1, 1, 1}}};

/// One step of a rule of rules.hpp, cell by cell.
Arrays reference_step(int rule, const Arrays& now, Sizes shape, std::vector<Edge> edges, int step) {
  shape.resize(3, 1);
  edges.resize(3, edges.size() == 1 ? edges[0] : Edge::periodic);
  Arrays next = now;
  for (std::int64_t cell = 0; cell < std::ssize(now[0]); ++cell) {
    const std::array place{cell / shape[2] / shape[1], cell / shape[2] % shape[1], cell % shape[2]};
    const auto at = [&](int field, std::array<int, 3> offsets) {
      std::int64_t other = 0;
      for (int axis = 0; axis < 3; ++axis) {
        std::int64_t index = place[axis] + offsets[axis];
        while (index < 0 || index >= shape[axis]) {
          index = edges[axis] == Edge::periodic ? (index + shape[axis]) % shape[axis]
                                                : (index < 0 ? 0 : 2 * shape[axis]) - 1 - index;
        }
        other = other * shape[axis] + index;
      }
      return now[field][other];
    };
    if (std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
          return edges[axis] == Edge::fixed &&
                 std::min(place[axis], shape[axis] - 1 - place[axis]) < radii[rule][axis];
        })) {
      continue;
    }
    const auto one_if = [](bool holds) { return holds ? 1.0F : 0.0F; };
    if (rule == 0) {
      next[0][cell] = at(0, {-2}) / 2 + at(0, {}) / 4 + at(0, {1}) / 8 + one_if(place[0] == step);
    } else if (rule == 1) {
      next[0][cell] = at(0, {-1}) / 4 + at(0, {1}) / 8 + at(0, {0, -1}) / 4 + at(0, {1, 1}) / 4 +
                      one_if(place[0] + step == place[1]);
    } else if (rule == 2) {
      next[0][cell] = at(0, {0, 2}) / 2 + at(1, {-2}) / 4;
      next[1][cell] = at(1, {}) / 2 + at(0, {1, -1}) / 4;
    } else {
      next[0][cell] = at(0, {-1}) / 4 + at(0, {0, 1, -1}) / 4 + at(0, {1, -1, 1}) / 8 + at(0, {}) / 4 +
                      one_if(place[0] + place[1] == place[2]);
    }
  }
  return next;
}

Arrays random_arrays(std::size_t fields, const Sizes& shape) {
  std::mt19937 random(7);
  std::size_t cells = 1;
  for (const std::int64_t size : shape) {
    cells *= size;
  }
  Arrays arrays(fields, std::vector<float>(cells));
  for (std::vector<float>& array : arrays) {
    std::ranges::generate(array, [&] { return std::uniform_real_distribution<float>(1, 2)(random); });
  }
  return arrays;
}

Arrays stepped(Context& context, const flow::Stencil<float>& rule, const Sizes& shape,
               const flow::StencilOptions& options, flow::StencilReport* report = nullptr) {
  Arrays arrays = random_arrays(rule.fields.size(), shape);
  flow::StencilFields<float> fields{shape, {}};
  std::ranges::transform(arrays, std::back_inserter(fields.arrays),
                         [](std::vector<float>& array) { return view_of(array); });
  const flow::StencilReport made = flow::stencil(context, rule, fields, options);
  if (report != nullptr) {
    *report = made;
  }
  return arrays;
}

class StencilTest : public BackendTest {
 protected:
  flow::Stencil<float> functor(int rule) {
    return kernel::dispatch(executor(), [](auto& device) { return functors(device); })[rule];
  }

  /// The emulator has no NVRTC.
  std::vector<flow::Stencil<float>> forms_of(int rule) {
    std::vector<flow::Stencil<float>> forms{functor(rule)};
    if (!emulated()) {
      const std::vector<std::string> names =
          rule == 2 ? std::vector<std::string>{"u", "v"} : std::vector<std::string>{"u"};
      forms.push_back(
          flow::parse_stencil<float>(rule_texts[rule], names, static_cast<int>(forms[0].radius.size())));
    }
    return forms;
  }

  void compare(int rule, const Sizes& shape, const std::vector<Edge>& edges, int steps) {
    Arrays expected = random_arrays(rule == 2 ? 2 : 1, shape);
    for (int step = 0; step < steps; ++step) {
      expected = reference_step(rule, expected, shape, edges, step);
    }
    for (const flow::Stencil<float>& form : forms_of(rule)) {
      EXPECT_TRUE(stepped(context(), form, shape, {steps, edges}) == expected)
          << rule << ' ' << testing::PrintToString(shape) << ' ' << static_cast<int>(edges[0]) << form.text;
    }
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(StencilTest);

TEST_P(StencilTest, HasTheReferencesBytesAtEveryKindOfEdge) {
  for (const Edge edge : {Edge::fixed, Edge::periodic, Edge::reflecting}) {
    for (const std::int64_t size : {1, 3, 33, 2300}) {
      compare(0, {size}, {edge}, 9);
    }
    for (const Sizes& shape : {Sizes{1, 1}, {2, 5}, {13, 113}}) {
      compare(1, shape, {edge}, 11);
      compare(2, shape, {edge}, 5);
    }
    compare(3, {1, 2, 3}, {edge}, 5);
    compare(3, {4, 13, 9}, {edge}, 5);
  }
}

TEST_P(StencilTest, JoinsItsTiles) {
  compare(1, {75, emulated() || on_gpu() ? 250 : 2100}, {Edge::reflecting, Edge::periodic}, 9);
  compare(2, {30, 260}, {Edge::periodic, Edge::fixed}, 3);
  compare(3, {21, 35, emulated() || on_gpu() ? 245 : 20}, {Edge::fixed, Edge::periodic, Edge::reflecting},
          emulated() ? 2 : 5);
}

TEST_P(StencilTest, IsTheSameOnAnyNumberOfRanks) {
  const flow::Stencil<float> rule = functor(1);
  for (const Edge edge : {Edge::fixed, Edge::periodic, Edge::reflecting}) {
    const flow::StencilOptions options{
        .steps = 19, .edges = {edge}, .probes = {{0, 0}, {28, 5}}, .probe_every = 9};
    flow::StencilReport alone;
    const Arrays expected = stepped(context(), rule, {29, 20}, options, &alone);
    for (const int count : {2, 3, 5}) {
      ThreadRanks ranks(std::vector(count, context_options()),
                        [&](Context& other) { flow::assist(other, rule); });
      flow::StencilReport shared;
      EXPECT_TRUE(stepped(ranks.context(), rule, {29, 20}, options, &shared) == expected) << count;
      EXPECT_EQ(shared.probes.values, alone.probes.values);
      EXPECT_GT(ranks.bytes_from(1), 1000);
    }
    EXPECT_EQ(alone.probes.column("step"), (std::vector<double>{0, 9, 18}));
    EXPECT_EQ(alone.probes.column("field0_28_5")[0], random_arrays(1, {29, 20})[0][28 * 20 + 5]);
  }
}

TEST_P(StencilTest, ResumesWithTheSameBytes) {
  const TemporaryDirectory folder;
  const flow::Stencil<float> rule = functor(2);
  stepped(context(), rule, {9, 40}, {.steps = 3, .run = {folder.path()}});
  EXPECT_TRUE(stepped(context(), rule, {9, 40}, {.steps = 8, .run = {folder.path(), true}}) ==
              stepped(context(), rule, {9, 40}, {8}));
  EXPECT_THAT(
      complaint_of([&] { stepped(context(), rule, {40, 9}, {.steps = 9, .run = {folder.path(), true}}); }),
      HasSubstr("other inputs"));
  EXPECT_THAT(
      complaint_of([&] { stepped(context(), rule, {9, 40}, {.steps = 7, .run = {folder.path(), true}}); }),
      HasSubstr("past the end"));
}

TEST_P(StencilTest, SharesItsPlanesWithTheCpu) {
  if (!on_gpu()) {
    GTEST_SKIP() << "it needs a GPU";
  }
  Context both({.device = Device::gpu_and_cpu()});
  flow::StencilOptions options{.steps = 17, .edges = {Edge::periodic}, .cpu_share = 0.25};
  flow::StencilReport report;
  EXPECT_TRUE(stepped(both, functor(1), {40, 50}, options, &report) ==
              stepped(context(), functor(1), {40, 50}, options));
  EXPECT_EQ(report.cpu_share, 0.25);
  options.cpu_share.reset();
  stepped(both, functor(1), {40, 50}, options, &report);
  EXPECT_EQ(report.device, Device::gpu());
}

TEST_P(StencilTest, ComputesEveryOperation) {
  if (emulated()) {
    GTEST_SKIP() << "the emulator has no NVRTC";
  }
  std::vector<double> values{0.5, -2, 3, 0};
  flow::stencil<double>(context(),
                        flow::parse_stencil<double>(R"(
      k = 2 ** 3 - 7  # A comment.
      a = abs(u) + sqrt(max(u, 0)) + floor(u / 2) + min(u, k) - u^2 + -u ** 3
      u = a + exp(u) + log(1 + u*u) + sin(pi * u) + cos(u) + tanh(u) + pow(2, u) +
          where(u, 10, 20) + (u < 0) + 2 * (u <= 0) + 4 * (u > 0.5) + 8 * (u >= 0.5) + 16 * (u != u[i+0]))",
                                                    {"u"}, 1),
                        {{4}, {view_of(values)}});
  for (int place = 0; const double u : {0.5, -2.0, 3.0, 0.0}) {
    const double expected = std::abs(u) + std::sqrt(std::max(u, 0.0)) + std::floor(u / 2) + std::min(u, 1.0) -
                            u * u - u * u * u + std::exp(u) + std::log(1 + u * u) +
                            std::sin(std::numbers::pi * u) + std::cos(u) + std::tanh(u) + std::pow(2, u) +
                            std::array{18, 13, 22, 22}[place];
    EXPECT_NEAR(values[place++], expected, 1e-13) << u;
  }
}

TEST(StencilText, AddsALongSumFromTheLeft) {
  Context context({.device = Device::cpu()});
  const std::vector<float> before = random_arrays(1, {700})[0];
  std::vector<float> after = before;
  flow::stencil<float>(context,
                       flow::parse_stencil<float>(R"(
      a = u[-1] + u[1] + u[2]
      b = u + u[3]
      u = a + u[-2] + a + (b + b + 3 + u) + u[1] + u[2] + u[3] + u[4] + u[5] + u[6] + u[-3] + u[-4] + u[-5])",
                                                  {"u"}, 1),
                       {{700}, {view_of(after)}});
  for (std::size_t cell = 6; cell < 694; ++cell) {
    const float* const u = &before[cell];
    const float a = u[-1] + u[1] + u[2];
    const float b = u[0] + u[3];
    ASSERT_EQ(after[cell], a + u[-2] + a + (b + b + 3 + u[0]) + u[1] + u[2] + u[3] + u[4] + u[5] + u[6] +
                               u[-3] + u[-4] + u[-5]);
  }
}

TEST(StencilText, ScalesASumOnlyOnceItIsWhole) {
  Context context({.device = Device::cpu()});
  const std::vector<float> before = random_arrays(1, {700})[0];
  std::vector<float> after = before;
  flow::stencil<float>(context,
                       flow::parse_stencil<float>(R"(
      a = u[-1] + u[1]
      u = max(max(0.3 * a, a), 0) + ((u + u[1]) * 0.5 + u[2]) * 2 * 4 + (u[1] + u[2] + u) * 0.25 + abs((u + u[2]) * u[1]))",
                                                  {"u"}, 1),
                       {{700}, {view_of(after)}});
  for (std::size_t cell = 2; cell < 698; ++cell) {
    const float* const u = &before[cell];
    const float a = u[-1] + u[1];
    ASSERT_EQ(after[cell], std::max({0.3F * a, a, 0.0F}) + ((u[0] + u[1]) * 0.5F + u[2]) * 2 * 4 +
                               (u[1] + u[2] + u[0]) * 0.25F + std::abs((u[0] + u[2]) * u[1]));
  }
}

TEST(StencilText, SaysWhereARuleBlowsUp) {
  Context context({.device = Device::cpu()});
  std::vector<float> values(50);
  values[20] = 1;
  const auto run = [&] {
    flow::stencil<float>(context, flow::parse_stencil<float>("9 * u", {"u"}, 2), {{5, 10}, {view_of(values)}},
                         {600});
  };
  EXPECT_THAT(complaint_of<flow::BlowUp>(run), HasSubstr("between steps 0 and 512, around [2, 0]"));
  EXPECT_EQ(values[20], 1);
}

TEST(StencilText, NamesItsMistakes) {
  for (const auto& [text, words] :
       std::vector<std::pair<std::string, std::string>>{{"u[1]", "has 2 axes"},
                                                        {"u[0,7]", "from -6 to 6"},
                                                        {"u[0,0.5]", "whole offset"},
                                                        {"sqr(u)", "did you mean 'sqrt'"},
                                                        {"u u", "character 3"},
                                                        {"(u", "')' is missing"},
                                                        {"a = u", "no field is given"},
                                                        {"u = 1; u = 2", "already"},
                                                        {"a = u; a[0,1]", "has no neighbours"},
                                                        {"u + 1 / 0", "not finite"},
                                                        {std::string(200, '(') + "u", "too deeply"},
                                                        {"k", "not known"}}) {
    EXPECT_THAT(complaint_of([text = text] { flow::parse_stencil<float>(text, {"u"}, 2); }),
                HasSubstr(words));
  }
}

#ifdef HEADRACE_WITH_CUDA
TEST(StencilText, CompilesWithoutAGpu) {
  if (!flow::can_compile()) {
    GTEST_SKIP() << "there is no NVRTC";
  }
  const flow::Expression expression =
      flow::parse_expression("where(u[1,-1,1] < i, exp(u), min(step, u) ^ 0.5)", {"u"}, 3);
  EXPECT_THAT(flow::compile(flow::source_of(expression, true), 90), testing::StartsWith("\177ELF"));
}
#endif

}  // namespace
}  // namespace headrace::test
