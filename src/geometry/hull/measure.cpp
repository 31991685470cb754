// Measures are sums of positive terms, in a fixed order and in extended precision. A term in which much
// cancels is taken exactly.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "geometry/cloud.hpp"
#include "geometry/hull/finish.hpp"
#include "geometry/precise.hpp"
#include "geometry/predicates.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::geometry {
namespace {

long double triangle_area(const Vector3& a, const Vector3& b, const Vector3& c) {
  return length(normal_of(a, b, c)) / 2;
}

long double volume_below(const Vector3& a, const Vector3& b, const Vector3& c, const Vector3& tip) {
  const Precise u = difference(b, a);
  const Precise v = difference(c, a);
  const Precise w = difference(a, tip);
  const long double sixfold = dot(cross(u, v), w);
  const bool precise = dot(cross_bound(u, v), magnitudes(w)) <= most_cancellation * sixfold;
  return (precise ? sixfold : -exact_volume(a, b, c, tip).value()) / 6;
}

template <class Term>
double sum_of(CpuExecutor& cpu, std::int64_t count, const Term& term) {
  constexpr std::int64_t block = 1024;
  std::vector<long double> sums(ceil_div(count, block));
  const auto sum_block = [&](std::int64_t index) {
    cpu.cancellation().throw_if_requested();
    long double sum = 0;
    for (std::int64_t place = index * block; place < std::min(count, (index + 1) * block); ++place) {
      sum += term(place);
    }
    sums[index] = sum;
  };
  kernel::for_each(cpu, std::ssize(sums), sum_block, 2);
  return static_cast<double>(std::accumulate(sums.begin(), sums.end(), 0.0L));
}

}  // namespace

void measure(CpuExecutor& cpu, Hull& hull) {
  const Cloud at = vertices_of(hull);
  if (hull.span == 3) {
    const std::vector<Hull::Triangle>& triangles = hull.triangles;
    hull.area = sum_of(cpu, std::ssize(triangles), [&](std::int64_t index) {
      return triangle_area(at[triangles[index][0]], at[triangles[index][1]], at[triangles[index][2]]);
    });
    hull.volume = sum_of(cpu, std::ssize(triangles), [&](std::int64_t index) {
      return volume_below(at[triangles[index][0]], at[triangles[index][1]], at[triangles[index][2]], at[0]);
    });
    return;
  }
  hull.area = sum_of(cpu, std::max<std::int64_t>(at.size - 2, 0),
                     [&](std::int64_t index) { return triangle_area(at[0], at[index + 1], at[index + 2]); });
  hull.perimeter = sum_of(cpu, at.size, [&](std::int64_t index) {
    return length(difference(at[(index + 1) % at.size], at[index]));
  });
}

}  // namespace headrace::geometry
