#include "flow/stencil/operations.hpp"

#define HEADRACE_LANES_FILE "flow/stencil/operations.cpp"
#include "flow/engine/sites.hpp"

HEADRACE_LANES_BEGIN(flow)
namespace {

template <class T, class Function>
HWY_INLINE void in_vectors(const Source<T>* sources, T* results, int count, const Function& function) {
  const Source<T> first = sources[0];
  const Source<T> second = sources[1];
  for (int place = 0; place < count; place += 2 * lane_count<T>) {
    for (const int at : {place, place + lane_count<T>}) {
      const Lanes<T> result =
          function(load(first.values + (at & first.mask)), load(second.values + (at & second.mask)), at);
      store(results + at, result);
    }
  }
}

template <int Terms, class T>
void add_up(std::span<const Source<T>> sources, T factor, T* results, int count) {
  if constexpr (Terms < most_terms) {
    if (sources.size() > Terms) {
      return add_up<Terms + 1>(sources, factor, results, count);
    }
  }
  const T* terms[Terms];
  for (int term = 0; term < Terms; ++term) {
    terms[term] = sources[term].values;
  }
  for (int place = 0; place < count; place += lane_count<T>) {
    Lanes<T> sum = load(terms[0] + place);
    HWY_UNROLL(8)
    for (int term = 1; term < Terms; ++term) {
      sum = sum + load(terms[term] + place);
    }
    store(results + place, sum * factor);
  }
}

template <class T>
void add_many(std::span<const Source<T>> sources, T* results, int count) {
  const bool has_factor = sources.back().mask == 0;
  add_up<2>(sources.first(sources.size() - (has_factor ? 1 : 0)), has_factor ? *sources.back().values : T{1},
            results, count);
}

/// The C library's functions hold for every argument, which Highway's do not.
template <class T>
void one_by_one(Operator operation, const Source<T>* sources, T* results, int count) {
  for (int place = 0; place < count; ++place) {
    const T value = sources[0].values[place & sources[0].mask];
    results[place] = operation == Operator::exp   ? std::exp(value)
                     : operation == Operator::log ? std::log(value)
                     : operation == Operator::sin ? std::sin(value)
                     : operation == Operator::cos ? std::cos(value)
                     : operation == Operator::tanh
                         ? std::tanh(value)
                         : std::pow(value, sources[1].values[place & sources[1].mask]);
  }
}

template <class T>
void operate(Operator operation, std::span<const Source<T>> sources, T* results, int count) {
  using V = Lanes<T>;
  const auto each = [&](const auto& function) { in_vectors(sources.data(), results, count, function); };
  switch (operation) {
    case Operator::negate:
      return each([](V one, V, int) { return -one; });
    case Operator::abs:
      return each([](V one, V, int) { return magnitude(one); });
    case Operator::sqrt:
      return each([](V one, V, int) { return root(one); });
    case Operator::floor:
      return each([](V one, V, int) { return V(hn::Floor(one.raw)); });
    case Operator::add:
      return sources.size() > 2 ? add_many(sources, results, count)
                                : each([](V one, V other, int) { return one + other; });
    case Operator::subtract:
      return each([](V one, V other, int) { return one - other; });
    case Operator::multiply:
      return each([](V one, V other, int) { return one * other; });
    case Operator::divide:
      return each([](V one, V other, int) { return one / other; });
    case Operator::min:
      return each(
          [](V one, V other, int) { return select(either(other < one, !(other <= other)), other, one); });
    case Operator::max:
      return each(
          [](V one, V other, int) { return select(either(other > one, !(other <= other)), other, one); });
    case Operator::less:
      return each([](V one, V other, int) { return select(one < other, T{1}, T{0}); });
    case Operator::at_most:
      return each([](V one, V other, int) { return select(one <= other, T{1}, T{0}); });
    case Operator::equal:
      return each([](V one, V other, int) { return select(both(one <= other, one >= other), T{1}, T{0}); });
    case Operator::unequal:
      return each([](V one, V other, int) { return select(both(one <= other, one >= other), T{0}, T{1}); });
    case Operator::where:
      return each([third = sources[2]](V which, V yes, int at) {
        return select(magnitude(which) <= T{0}, load(third.values + (at & third.mask)), yes);
      });
    default:
      return one_by_one(operation, sources.data(), results, count);
  }
}

std::tuple<Operate<float>, Operate<double>> all_operations() {
  return {operate<float>, operate<double>};
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::flow {

HEADRACE_LANES_EXPORT(all_operations);

std::tuple<Operate<float>, Operate<double>> operations() {
  return HEADRACE_LANES_DISPATCH(all_operations)();
}

}  // namespace headrace::flow
#endif
