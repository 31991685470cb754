// The driver of the rounds: it only sizes their containers.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "geometry/hull/round.hpp"
#include "geometry/hull/surface.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/compact.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/core/scan.hpp"
#include "headrace/core/transfer.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace::geometry {
namespace {

/// A million vertices take about a hundred. Points of which each sees nearly all the hull take one each.
constexpr int most_rounds = 600;

template <class DeviceExecutor>
class Rounds {
 public:
  Rounds(Context& context, DeviceExecutor& executor, const Frame& frame, const Surface& start,
         View<const Site> sites)
      : context_(&context),
        executor_(&executor),
        sites_(executor, sites.size() + std::ssize(start.vertices)),
        outsiders_(executor, sites.size()),
        spare_outsiders_(executor, sites.size()),
        flags_(executor, sites.size()),
        outsider_count_(sites.size()),
        facets_(executor),
        claimed_(executor),
        claimed_before_(executor),
        growth_{.frame = frame, .sites = sites_.view()} {
    narrow<std::int32_t>(sites_.size(), "the number of points");
    executor.copy(sites_.data(), sites.data(), sites.size() * sizeof(Site));
    executor.upload(sites_.data() + sites.size(), start.vertices.data(),
                    start.vertices.size() * sizeof(Site));
    std::vector<Facet> first;
    for (const Triangle& triangle : start.triangles) {
      for (std::int32_t& corner :
           first.emplace_back(make_facet(frame, start.vertices.data(), triangle)).triangle.corners) {
        corner += static_cast<std::int32_t>(sites.size());
      }
    }
    reserve_facets(std::ssize(first));
    states_.fill_bytes(0);
    facets_.assign(view_of(first));
    count_facets();
    Steps::assign_sites(executor, growth_, outsiders_.view());
  }

  std::optional<Surface> grow() {
    while (++growth_.round <= most_rounds) {
      context_->checkpoint("hull",
                           1 - static_cast<double>(outsider_count_) / static_cast<double>(sites_.size()));
      const View<const std::int32_t> claimed = bid();
      if (claimed.empty()) {
        return surface();
      }
      Steps::settle(*executor_, growth_, claimed);
      build_cones(claimed);
      move_sites();
    }
    return std::nullopt;
  }

 private:
  using Steps = RoundSteps<DeviceExecutor>;

  /// Each facet is listed once, and hands on at most three claims at a time.
  View<const std::int32_t> bid() {
    std::swap(claimed_, claimed_before_);
    claimed_.clear();
    if (claimed_.capacity() < growth_.facets.size()) {
      claimed_ = kernel::Vector<std::int32_t>(*executor_, states_.size());
    }
    if (!claims_ || claims_->capacity() < 3 * growth_.facets.size()) {
      claims_.emplace(*executor_, 3 * states_.size());
    }
    Steps::bid(*executor_, growth_, last_claimed_, first_new_, *claims_, claimed_.appender());
    last_claimed_ = claimed_.view();
    return last_claimed_;
  }

  void build_cones(View<const std::int32_t> claimed) {
    const std::int64_t most_new = 3 * claimed.size();
    first_new_ = static_cast<std::int32_t>(growth_.facets.size());
    reserve_facets(first_new_ + most_new);
    ConeMap cones(*executor_, most_new);
    Steps::raise_cones(*executor_, growth_, claimed, facets_.appender(), cones);
    count_facets();
    Steps::join_cones(*executor_, growth_, first_new_, cones);
  }

  void move_sites() {
    constexpr int rounds_between_compactions = 4;
    const View<Outsider> outsiders = outsiders_.view().subview(0, outsider_count_);
    const View<std::uint8_t> flags = flags_.view().subview(0, outsider_count_);
    Steps::move_sites(*executor_, growth_, outsiders, flags);
    if (growth_.round % rounds_between_compactions == 0) {
      outsider_count_ = compact(*executor_, outsiders, flags, spare_outsiders_.view());
      std::swap(outsiders_, spare_outsiders_);
    }
  }

  void reserve_facets(std::int64_t wanted) {
    constexpr std::int64_t least_room = 4096;
    if (narrow<std::int32_t>(wanted, "the hull's number of facets") <= states_.size()) {
      return;
    }
    Buffer<FacetState> states(*executor_, std::max(2 * wanted, least_room));
    if (!growth_.states.empty()) {
      executor_->copy(states.data(), states_.data(), growth_.states.size() * sizeof(FacetState));
    }
    states_ = std::move(states);
    facets_.reserve(states_.size());
    count_facets();
  }

  void count_facets() {
    growth_.facets = facets_.view();
    growth_.states = states_.view().subview(0, growth_.facets.size());
  }

  /// Turns marks into their running sums, and returns the last.
  std::int32_t sum_up(Buffer<std::int32_t>& marks) {
    scan(*executor_, marks.view(), marks.view());
    std::int32_t total = 0;
    executor_->download(&total, marks.data() + marks.size() - 1, sizeof(total));
    return total;
  }

  Surface surface() {
    Buffer<std::int32_t> facet_sums(*executor_, growth_.facets.size());
    Buffer<std::int32_t> site_sums(*executor_, sites_.size());
    site_sums.fill_bytes(0);
    Steps::mark_surface(*executor_, growth_, facet_sums.view(), site_sums.view());
    Surface surface{std::vector<Site>(sum_up(site_sums)), std::vector<Triangle>(sum_up(facet_sums))};
    OutputArray<Site> vertices(*context_, *executor_, view_of(surface.vertices), Memory::host);
    OutputArray<Triangle> triangles(*context_, *executor_, view_of(surface.triangles), Memory::host);
    Steps::pack_surface(*executor_, growth_, facet_sums.view(), site_sums.view(), triangles.view(),
                        vertices.view());
    vertices.deliver();
    triangles.deliver();
    return surface;
  }

  Context* context_;
  DeviceExecutor* executor_;
  Buffer<Site> sites_;  ///< The start's vertices are last.
  Buffer<Outsider> outsiders_;
  Buffer<Outsider> spare_outsiders_;
  Buffer<std::uint8_t> flags_;
  std::int64_t outsider_count_;

  kernel::Vector<Facet> facets_;
  Buffer<FacetState> states_;
  std::int32_t first_new_ = 0;
  kernel::Vector<std::int32_t> claimed_;
  kernel::Vector<std::int32_t> claimed_before_;
  View<const std::int32_t> last_claimed_;
  std::optional<kernel::WorkQueue<Claim>> claims_;
  Growth growth_;
};

}  // namespace

std::optional<Surface> grow_in_rounds(Context& context, Executor& executor, const Frame& frame,
                                      const Surface& start, View<const Site> sites) {
  return kernel::dispatch(executor,
                          [&](auto& device) { return Rounds(context, device, frame, start, sites).grow(); });
}

}  // namespace headrace::geometry
