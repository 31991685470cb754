#include <algorithm>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "geometry/hull/surface.hpp"
#include "headrace/core/integers.hpp"

namespace headrace::geometry {
namespace {

class Quickhull {
 public:
  Quickhull(const Frame& frame, const Surface& start, const Cancellation& cancellation)
      : frame_(frame), cancellation_(&cancellation), vertices_(start.vertices), cone_from_(vertices_.size()) {
    for (const Triangle& triangle : start.triangles) {
      add_to_cone(triangle);
    }
  }

  Surface grow(View<const Site> sites) {
    share_out(sites, nullptr);
    queue_cone();
    // Growing all round keeps the cones small. Once the hull outgrows the cache, one patch is finished at a
    // time.
    constexpr std::size_t vertices_in_cache = 8192;
    while (!pending_.empty() && vertices_.size() < vertices_in_cache) {
      take_next();
    }
    for (const int patch : std::exchange(pending_, {})) {
      for (pending_.push_back(patch); !pending_.empty();) {
        take_next();
      }
    }
    return surface();
  }

 private:
  static constexpr int gone = -1;

  struct State {
    std::vector<Site> outside;  ///< The farthest is first.
    double height = 0;          ///< Of that.
    int seen_by = 0;            ///< The vertex that last saw it, or `gone`.
    bool pending = false;
  };

  struct Edge {
    std::int32_t from;
    std::int32_t to;
    std::int32_t beyond;  ///< The facet on its far side.
  };

  void take_next() {
    const int facet = pending_.front();
    pending_.pop_front();
    states_[facet].pending = false;
    if (!states_[facet].outside.empty()) {
      add_vertex(facet);
    }
  }

  void add_vertex(int facet) {
    const int apex = narrow<int>(vertices_.size(), "the hull's number of vertices");
    vertices_.push_back(states_[facet].outside.front());
    cone_from_.push_back(0);
    find_horizon(facet, apex);

    for (const Edge& edge : horizon_) {
      const int made = add_to_cone({{edge.from, edge.to, apex}, {edge.beyond, 0, 0}});
      Triangle& beyond = facets_[edge.beyond].triangle;
      beyond.neighbours[beyond.edge_from(edge.to)] = made;
      cone_from_[edge.from] = made;
    }
    for (const int made : cone_) {
      const int next = cone_from_[facets_[made].triangle.corners[1]];
      facets_[made].triangle.neighbours[1] = next;
      facets_[next].triangle.neighbours[2] = made;
    }

    for (const int seen : seen_) {
      share_out(view_of(states_[seen].outside), &vertices_.back());
      remove(seen);
    }
    queue_cone();
  }

  /// Lists the facets that the apex sees, and the edges around them.
  void find_horizon(int first, int apex) {
    const Vector3 point = vertices_[apex].at;
    const Vector3 local = frame_.local(point);
    horizon_.clear();
    seen_.assign(1, first);
    states_[first].seen_by = apex;
    for (std::size_t index = 0; index < seen_.size(); ++index) {
      const Triangle triangle = facets_[seen_[index]].triangle;
      for (int edge = 0; edge < 3; ++edge) {
        const int beyond = triangle.neighbours[edge];
        if (states_[beyond].seen_by == apex) {
          continue;
        }
        const Facet& facet = facets_[beyond];
        if (facet.is_below(point, facet.plane.height(local), vertices_.data())) {
          states_[beyond].seen_by = apex;
          seen_.push_back(beyond);
        } else {
          horizon_.push_back({triangle.corners[edge], triangle.corners[next_edge(edge)], beyond});
        }
      }
    }
  }

  int add_to_cone(const Triangle& triangle) {
    if (free_.empty()) {
      free_.push_back(narrow<int>(facets_.size(), "the hull's number of facets"));
      facets_.emplace_back();
      states_.emplace_back();
    }
    const int made = free_.back();
    free_.pop_back();
    facets_[made] = make_facet(frame_, vertices_.data(), triangle);
    states_[made].seen_by = 0;
    cone_.push_back(made);
    return made;
  }

  void remove(int facet) {
    constexpr std::size_t room_worth_keeping = 32;
    std::vector<Site>& outside = states_[facet].outside;
    if (outside.capacity() > room_worth_keeping) {
      outside = std::vector<Site>();
    }
    outside.clear();
    states_[facet].seen_by = gone;
    free_.push_back(facet);
  }

  /// Gives each site to the first facet of the cone that it is outside of, so that equal sites stay together.
  /// Any other is inside the hull.
  void share_out(View<const Site> sites, const Site* apex) {
    for (const Site& site : sites) {
      if (++steps_ % (1 << 16) == 0) {
        cancellation_->throw_if_requested();
      }
      if (apex != nullptr && site.index == apex->index) {
        continue;
      }
      const Vector3 local = frame_.local(site.at);
      for (const int made : cone_) {
        const Facet& facet = facets_[made];
        const double height = facet.plane.height(local);
        if (!(height < -facet.plane.doubt) && facet.is_below(site.at, height, vertices_.data())) {
          give(states_[made], site, height);
          break;
        }
      }
    }
  }

  static void give(State& state, const Site& site, double height) {
    state.outside.push_back(site);
    if (state.outside.size() == 1 || height > state.height ||
        (site.at == state.outside.front().at && site.index < state.outside.front().index)) {
      std::swap(state.outside.front(), state.outside.back());
      state.height = height;
    }
  }

  void queue_cone() {
    for (const int made : cone_) {
      if (!states_[made].outside.empty() && !std::exchange(states_[made].pending, true)) {
        pending_.push_back(made);
      }
    }
    cone_.clear();
  }

  Surface surface() const {
    Surface surface;
    surface.triangles.reserve(facets_.size() - free_.size());
    surface.vertices.reserve(surface.triangles.capacity() / 2 + 2);
    std::vector<std::int32_t> facet_numbers(facets_.size());
    std::vector<std::int32_t> vertex_numbers(vertices_.size(), gone);
    for (std::size_t facet = 0; facet < facets_.size(); ++facet) {
      if (states_[facet].seen_by != gone) {
        facet_numbers[facet] = static_cast<std::int32_t>(surface.triangles.size());
        surface.triangles.push_back(facets_[facet].triangle);
      }
    }
    for (Triangle& triangle : surface.triangles) {
      for (int edge = 0; edge < 3; ++edge) {
        std::int32_t& number = vertex_numbers[triangle.corners[edge]];
        if (number == gone) {
          number = static_cast<std::int32_t>(surface.vertices.size());
          surface.vertices.push_back(vertices_[triangle.corners[edge]]);
        }
        triangle.corners[edge] = number;
        triangle.neighbours[edge] = facet_numbers[triangle.neighbours[edge]];
      }
    }
    return surface;
  }

  Frame frame_;
  const Cancellation* cancellation_;
  std::uint64_t steps_ = 0;

  std::vector<Site> vertices_;
  std::vector<int> cone_from_;  ///< For a vertex on the horizon, the new facet whose base begins there.
  std::vector<Facet> facets_;
  std::vector<State> states_;
  std::vector<int> free_;
  std::deque<int> pending_;

  // Of the vertex that is being added.
  std::vector<int> seen_;
  std::vector<Edge> horizon_;
  std::vector<int> cone_;
};

/// Whether most of a sample are vertices, as on a sphere.
bool seems_hollow(const Frame& frame, const Surface& start, View<const Site> sites,
                  const Cancellation& cancellation) {
  constexpr std::int64_t sample_size = 2000;
  std::vector<Site> sample(sample_size);
  for (std::int64_t index = 0; index < sample_size; ++index) {
    sample[index] = sites[index * sites.size() / sample_size];
  }
  return std::ssize(quickhull(frame, start, view_of(sample), cancellation).vertices) > sample_size * 3 / 4;
}

}  // namespace

Surface quickhull(const Frame& frame, const Surface& start, View<const Site> sites,
                  const Cancellation& cancellation) {
  return Quickhull(frame, start, cancellation).grow(sites);
}

Surface quickhull_in_parts(CpuExecutor& cpu, const Frame& frame, const Surface& start,
                           View<const Site> sites) {
  constexpr std::int64_t least_part = 20000;
  const std::int64_t parts = std::min<std::int64_t>(cpu.threads(), sites.size() / least_part);
  if (parts < 2 || seems_hollow(frame, start, sites, cpu.cancellation())) {
    return quickhull(frame, start, sites, cpu.cancellation());
  }
  std::vector<std::vector<Site>> kept(parts);
  cpu.parallel_for(parts, 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t part = begin; part < end; ++part) {
      const std::int64_t first = sites.size() * part / parts;
      const View<const Site> own = sites.subview(first, sites.size() * (part + 1) / parts - first);
      kept[part] = quickhull(frame, start, own, cpu.cancellation()).vertices;
    }
  });
  std::vector<Site> all;
  for (const std::vector<Site>& some : kept) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return quickhull(frame, start, view_of(all), cpu.cancellation());
}

}  // namespace headrace::geometry
