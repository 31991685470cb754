#include "geometry/hull/polygon.hpp"

#include <cstdint>

#include "geometry/predicates.hpp"

namespace headrace::geometry {
namespace {

/// `bend` is 1 for the lower chain, and -1 for the upper.
void extend(std::vector<Site>& chain, const Site& site, int bend) {
  while (chain.size() >= 2 && turn(chain[chain.size() - 2].at, chain.back().at, site.at) != bend) {
    chain.pop_back();
  }
  chain.push_back(site);
}

}  // namespace

std::vector<Site> polygon_around(View<const Site> sorted, const Cancellation& cancellation) {
  const Vector3 first = sorted[0].at;
  const Vector3 last = sorted[sorted.size() - 1].at;
  std::vector<Site> lower{sorted[0]};
  std::vector<Site> upper{sorted[0]};
  for (std::int64_t index = 1; index < sorted.size(); ++index) {
    if (index % (1 << 16) == 0) {
      cancellation.throw_if_requested();
    }
    const Site& site = sorted[index];
    if (site.at == sorted[index - 1].at) {
      continue;
    }
    const int bend = -turn(first, last, site.at);
    if (bend > 0 || site.at == last) {
      extend(lower, site, 1);
    }
    if (bend < 0 || site.at == last) {
      extend(upper, site, -1);
    }
  }
  if (upper.size() > 2) {
    lower.insert(lower.end(), upper.rbegin() + 1, upper.rend() - 1);
  }
  return lower;
}

}  // namespace headrace::geometry
