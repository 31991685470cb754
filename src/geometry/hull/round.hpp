// The steps of one round, in which many vertices join the hull at once.
//
// Every facet with points outside it bids to add the farthest. A bid spreads over the facets that its point
// sees, and claims each with a ticket. It loses if a better ticket takes one of them or holds one beside
// them. What the winners see lies apart, so each can replace its facets by a cone as if it were alone. This
// is the reservation of Wang, Yesantharao, Yu, Dhulipala and Shun, "ParGeo" (2022).
#pragma once

#include <cstdint>

#include "geometry/hull/plane.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"
#include "headrace/kernel/hash.hpp"
#include "headrace/kernel/hash_map.hpp"
#include "headrace/kernel/vector.hpp"
#include "headrace/kernel/work_queue.hpp"

namespace headrace::geometry {

/// The round, above a lot that is drawn in it, above the bidding facet. So any ticket beats all of earlier
/// rounds, and claims need no clearing.
struct Ticket {
  std::uint64_t bits;

  HEADRACE_HOST_DEVICE static Ticket draw(int round, std::int32_t bidder) {
    const std::uint64_t ends = static_cast<std::uint64_t>(round) << 48 | static_cast<std::uint32_t>(bidder);
    return {ends | kernel::mix_bits(ends) >> 48 << 32};
  }

  HEADRACE_HOST_DEVICE int round() const { return static_cast<int>(bits >> 48); }
  HEADRACE_HOST_DEVICE std::int32_t bidder() const { return static_cast<std::int32_t>(bits); }
};

/// What changes of a facet. It begins as zeros.
struct FacetState {
  /// The leading bits of the farthest point's height, above the complement of its place among the sites.
  std::uint64_t farthest;
  std::uint64_t ticket;
  std::int32_t last_lost;  ///< The last round in which its own bid lost.
  std::int32_t cone;       ///< If that won, one of the new facets.
};

/// A site that is outside a facet, or inside the hull if that is -1.
struct Outsider {
  std::int32_t site;
  std::int32_t facet;
};

/// A facet that a bid has claimed, and from which it is yet to spread.
struct Claim {
  std::int32_t bidder;
  std::int32_t facet;
};

/// For a winner and a vertex on its horizon, the new facet whose base begins there.
using ConeMap = kernel::HashMap<std::uint64_t, std::int32_t>;

/// The hull so far, as kernels see it. Facets that are gone keep their places.
struct Growth {
  Frame frame;
  View<const Site> sites;
  View<Facet> facets;
  View<FacetState> states;
  int round = 0;

  /// Whether a winner has claimed it, once that round's bids are settled. A winner's own facet is gone and
  /// bids no more, so its last loss stays before its win.
  HEADRACE_HOST_DEVICE bool is_gone(std::int32_t facet) const {
    const Ticket ticket{states[facet].ticket};
    return ticket.bits != 0 && states[ticket.bidder()].last_lost < ticket.round();
  }

  HEADRACE_HOST_DEVICE std::int32_t apex_of(std::int32_t bidder) const {
    return static_cast<std::int32_t>(~states[bidder].farthest);
  }
};

/// A file of portable kernels instantiates it for one kind of executor.
template <class DeviceExecutor>
struct RoundSteps {
  /// Gives each site to the first facet that it is outside of.
  static void assign_sites(DeviceExecutor& executor, const Growth& growth, View<Outsider> outsiders);

  /// Bids come from the facets that were claimed in the last round, and from all from `first_new` on.
  static void bid(DeviceExecutor& executor, const Growth& growth, View<const std::int32_t> claimed_before,
                  std::int32_t first_new, kernel::WorkQueue<Claim>& claims,
                  kernel::Appender<std::int32_t> claimed);
  /// Makes the worse of two neighbouring bids lose.
  static void settle(DeviceExecutor& executor, const Growth& growth, View<const std::int32_t> claimed);
  /// Appends a facet on each edge of the winners' horizons.
  static void raise_cones(DeviceExecutor& executor, const Growth& growth, View<const std::int32_t> claimed,
                          kernel::Appender<Facet> facets, ConeMap& cones);
  /// Makes the new facets each other's neighbours.
  static void join_cones(DeviceExecutor& executor, const Growth& growth, std::int32_t first_new,
                         ConeMap& cones);
  /// Moves the sites of the facets that are gone to the cones, and flags those that are still outside.
  static void move_sites(DeviceExecutor& executor, const Growth& growth, View<Outsider> outsiders,
                         View<std::uint8_t> flags);

  /// Sets 1 for each facet that is left, and for each of their corners.
  static void mark_surface(DeviceExecutor& executor, const Growth& growth, View<std::int32_t> facet_marks,
                           View<std::int32_t> site_marks);
  /// Copies those to the places that the running sums of the marks give.
  static void pack_surface(DeviceExecutor& executor, const Growth& growth,
                           View<const std::int32_t> facet_sums, View<const std::int32_t> site_sums,
                           View<Triangle> triangles, View<Site> vertices);
};

}  // namespace headrace::geometry
