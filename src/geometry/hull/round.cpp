#include "geometry/hull/round.hpp"

#include <bit>

#include "headrace/kernel/atomic.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::geometry {
namespace {

/// These steps wait on memory, so a CPU thread takes fewer at a time than of light ones.
constexpr std::int64_t grain = 512;

/// If the site is outside the facet, it enters the race to be its farthest.
HEADRACE_KERNEL inline bool try_facet(const Growth& growth, std::int32_t site, const Vector3& point,
                                      std::int32_t facet) {
  const double height = growth.facets[facet].plane.height(growth.frame.local(point));
  if (!growth.facets[facet].is_below(point, height, growth.sites.data())) {
    return false;
  }
  const std::uint64_t key =
      std::bit_cast<std::uint64_t>(height > 0 ? height : 0.0) >> 32 << 32 | ~static_cast<std::uint32_t>(site);
  // In the first rounds millions race for a few facets, and nearly all can tell that they have lost.
  if (key > kernel::atomic_load(growth.states[facet].farthest)) {
    kernel::atomic_max(growth.states[facet].farthest, key);
  }
  return true;
}

HEADRACE_KERNEL inline void lose(const Growth& growth, std::int32_t bidder) {
  kernel::atomic_exchange(growth.states[bidder].last_lost, growth.round);
}

HEADRACE_KERNEL inline bool has_lost(const Growth& growth, std::int32_t bidder) {
  return kernel::atomic_load(growth.states[bidder].last_lost) == growth.round;
}

/// Claims the neighbours of a facet that its bidder's point sees too.
HEADRACE_KERNEL inline void spread(const Growth& growth, Claim claim, kernel::Appender<Claim> later,
                                   kernel::Appender<std::int32_t> claimed) {
  if (has_lost(growth, claim.bidder)) {
    return;
  }
  const Ticket ticket = Ticket::draw(growth.round, claim.bidder);
  const Vector3 point = growth.sites[growth.apex_of(claim.bidder)].at;
  const Vector3 local = growth.frame.local(point);
  for (const std::int32_t beyond : growth.facets[claim.facet].triangle.neighbours) {
    const Facet& facet = growth.facets[beyond];
    if (!facet.is_below(point, facet.plane.height(local), growth.sites.data())) {
      continue;
    }
    const Ticket held{kernel::atomic_max(growth.states[beyond].ticket, ticket.bits)};
    if (held.bits > ticket.bits) {
      lose(growth, claim.bidder);
      return;
    }
    if (held.bits < ticket.bits) {
      later.push_back({claim.bidder, beyond});
      if (held.round() == growth.round) {
        lose(growth, held.bidder());
      } else {
        claimed.push_back(beyond);
      }
    }
  }
}

HEADRACE_KERNEL inline std::uint64_t cone_key(std::int32_t apex, std::int32_t vertex) {
  return static_cast<std::uint64_t>(apex) << 32 | static_cast<std::uint32_t>(vertex);
}

}  // namespace

template <class DeviceExecutor>
void RoundSteps<DeviceExecutor>::assign_sites(DeviceExecutor& executor, const Growth& growth,
                                              View<Outsider> outsiders) {
  const auto assign = [=] HEADRACE_KERNEL(std::int64_t index) {
    const auto site = static_cast<std::int32_t>(index);
    const Vector3 point = growth.sites[site].at;
    std::int32_t facet = 0;
    while (facet < growth.facets.size() && !try_facet(growth, site, point, facet)) {
      ++facet;
    }
    outsiders[index] = {site, facet < growth.facets.size() ? facet : -1};
  };
  kernel::for_each(executor, outsiders.size(), assign, grain);
}

template <class DeviceExecutor>
void RoundSteps<DeviceExecutor>::bid(DeviceExecutor& executor, const Growth& growth,
                                     View<const std::int32_t> claimed_before, std::int32_t first_new,
                                     kernel::WorkQueue<Claim>& claims,
                                     kernel::Appender<std::int32_t> claimed) {
  const kernel::Appender<Claim> first_claims = claims.appender();
  const auto enter = [=] HEADRACE_KERNEL(std::int64_t index) {
    const std::int64_t beyond = index - claimed_before.size();
    const std::int32_t facet =
        beyond < 0 ? claimed_before[index] : first_new + static_cast<std::int32_t>(beyond);
    if (growth.states[facet].farthest != 0 && !growth.is_gone(facet)) {
      growth.states[facet].ticket = Ticket::draw(growth.round, facet).bits;
      first_claims.push_back({facet, facet});
      claimed.push_back(facet);
    }
  };
  kernel::for_each(executor, claimed_before.size() + growth.facets.size() - first_new, enter, grain);
  kernel::drain(executor, claims, [=] HEADRACE_KERNEL(Claim claim, kernel::Appender<Claim> later) {
    spread(growth, claim, later, claimed);
  });
}

template <class DeviceExecutor>
void RoundSteps<DeviceExecutor>::settle(DeviceExecutor& executor, const Growth& growth,
                                        View<const std::int32_t> claimed) {
  // A bid that is seen to have lost stands in nobody's way. If its loss is seen too late, one more loses.
  const auto look_around = [=] HEADRACE_KERNEL(std::int64_t index) {
    const Ticket ticket{growth.states[claimed[index]].ticket};
    for (const std::int32_t beyond : growth.facets[claimed[index]].triangle.neighbours) {
      const Ticket other{growth.states[beyond].ticket};
      if (other.bits > ticket.bits && !has_lost(growth, other.bidder())) {
        lose(growth, ticket.bidder());
      }
    }
  };
  kernel::for_each(executor, claimed.size(), look_around, grain);
}

template <class DeviceExecutor>
void RoundSteps<DeviceExecutor>::raise_cones(DeviceExecutor& executor, const Growth& growth,
                                             View<const std::int32_t> claimed, kernel::Appender<Facet> facets,
                                             ConeMap& cones) {
  const auto map = cones.view();
  const auto raise = [=] HEADRACE_KERNEL(std::int64_t index) {
    if (!growth.is_gone(claimed[index])) {
      return;
    }
    const Ticket ticket{growth.states[claimed[index]].ticket};
    const std::int32_t apex = growth.apex_of(ticket.bidder());
    const Triangle& seen = growth.facets[claimed[index]].triangle;
    for (int edge = 0; edge < 3; ++edge) {
      const std::int32_t beyond = seen.neighbours[edge];
      if (growth.states[beyond].ticket == ticket.bits) {
        continue;
      }
      const std::int32_t from = seen.corners[edge];
      const std::int32_t to = seen.corners[next_edge(edge)];
      const auto made = static_cast<std::int32_t>(facets.push_back(
          make_facet(growth.frame, growth.sites.data(), {{from, to, apex}, {beyond, 0, 0}})));
      Triangle& kept = growth.facets[beyond].triangle;
      kept.neighbours[kept.edge_from(to)] = made;
      map.insert(cone_key(apex, from), made);
      kernel::atomic_exchange(growth.states[ticket.bidder()].cone, made);
    }
  };
  kernel::for_each(executor, claimed.size(), raise, grain);
}

template <class DeviceExecutor>
void RoundSteps<DeviceExecutor>::join_cones(DeviceExecutor& executor, const Growth& growth,
                                            std::int32_t first_new, ConeMap& cones) {
  const auto map = cones.view();
  const auto join = [=] HEADRACE_KERNEL(std::int64_t index) {
    const std::int32_t made = first_new + static_cast<std::int32_t>(index);
    Triangle& triangle = growth.facets[made].triangle;
    const std::int32_t next = *map.find(cone_key(triangle.corners[2], triangle.corners[1]));
    triangle.neighbours[1] = next;
    growth.facets[next].triangle.neighbours[2] = made;
    growth.states[made] = {};
  };
  kernel::for_each(executor, growth.facets.size() - first_new, join, grain);
}

template <class DeviceExecutor>
void RoundSteps<DeviceExecutor>::move_sites(DeviceExecutor& executor, const Growth& growth,
                                            View<Outsider> outsiders, View<std::uint8_t> flags) {
  const auto move = [=] HEADRACE_KERNEL(std::int64_t index) {
    Outsider& outsider = outsiders[index];
    if (outsider.facet >= 0 && growth.is_gone(outsider.facet)) {
      // Equal sites begin at the same facet of the cone, and so stay together.
      const std::int32_t first = growth.states[Ticket{growth.states[outsider.facet].ticket}.bidder()].cone;
      const Vector3 point = growth.sites[outsider.site].at;
      std::int32_t facet = first;
      while (facet >= 0 && !try_facet(growth, outsider.site, point, facet)) {
        facet = growth.facets[facet].triangle.neighbours[1];
        facet = facet == first ? -1 : facet;
      }
      outsider.facet = facet;
    }
    flags[index] = outsider.facet >= 0 ? 1 : 0;
  };
  kernel::for_each(executor, outsiders.size(), move, grain);
}

template <class DeviceExecutor>
void RoundSteps<DeviceExecutor>::mark_surface(DeviceExecutor& executor, const Growth& growth,
                                              View<std::int32_t> facet_marks, View<std::int32_t> site_marks) {
  kernel::for_each(executor, growth.facets.size(), [=] HEADRACE_KERNEL(std::int64_t facet) {
    facet_marks[facet] = growth.is_gone(static_cast<std::int32_t>(facet)) ? 0 : 1;
    if (facet_marks[facet] != 0) {
      for (const std::int32_t corner : growth.facets[facet].triangle.corners) {
        kernel::atomic_exchange(site_marks[corner], 1);
      }
    }
  });
}

template <class DeviceExecutor>
void RoundSteps<DeviceExecutor>::pack_surface(DeviceExecutor& executor, const Growth& growth,
                                              View<const std::int32_t> facet_sums,
                                              View<const std::int32_t> site_sums, View<Triangle> triangles,
                                              View<Site> vertices) {
  kernel::for_each(executor, facet_sums.size(), [=] HEADRACE_KERNEL(std::int64_t facet) {
    if (facet_sums[facet] > (facet > 0 ? facet_sums[facet - 1] : 0)) {
      Triangle triangle = growth.facets[facet].triangle;
      for (int edge = 0; edge < 3; ++edge) {
        triangle.corners[edge] = site_sums[triangle.corners[edge]] - 1;
        triangle.neighbours[edge] = facet_sums[triangle.neighbours[edge]] - 1;
      }
      triangles[facet_sums[facet] - 1] = triangle;
    }
  });
  kernel::for_each(executor, site_sums.size(), [=] HEADRACE_KERNEL(std::int64_t site) {
    if (site_sums[site] > (site > 0 ? site_sums[site - 1] : 0)) {
      vertices[site_sums[site] - 1] = growth.sites[site];
    }
  });
}

template struct RoundSteps<kernel::ThisExecutor>;

}  // namespace headrace::geometry
