// A grid that is cut into slabs along its slowest axis, one for each rank.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "flow/engine/grid.hpp"
#include "flow/engine/team.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/transfer.hpp"

namespace headrace::flow {

inline constexpr int most_cells_along = 1 << 30;

struct Shape {
  Cell cells{1, 1, 1};
  Cell halo{};
  int cut = 1;
  bool periodic = false;  ///< Along the cut.

  std::int64_t count() const { return Box{{}, cells}.cells(); }
};

/// What a rank's neighbours need of the planes that it has just computed.
template <class T>
struct Halos {
  int depth = 1;
  std::vector<T*> upward{};  ///< Fields that go to the rank with the higher planes.
  std::vector<T*> downward{};
};

/// Whether a dense array has the ghost cells around the whole domain.
enum class Ghosts : std::uint8_t { without, with };

class Domain {
 public:
  Domain(const Team& team, Executor& executor, const Shape& shape);

  const Team& team() const { return *team_; }
  Executor& executor() const { return *executor_; }
  const Shape& shape() const { return shape_; }
  const Grid& grid() const { return grid_; }
  /// The rank on the low (0) or the high (1) side, which may be this one, or -1.
  int neighbour(int side) const;
  std::int64_t dense_size(Ghosts ghosts) const;
  /// Throws MemoryError, with the size, unless each cell can have so many bytes.
  void require_room(std::size_t bytes_a_cell) const;

  /// Fills this rank's part of a field from a dense array of the whole domain. With ghosts, its halos too.
  template <class T>
  void load(T* field, const T* whole, Ghosts ghosts = Ghosts::without, Memory memory = Memory::host) const;
  /// The reverse, into rank 0's array. Only a domain of one rank can have that on a GPU.
  template <class T>
  void gather(const T* field, T* whole, Ghosts ghosts = Ghosts::without, Memory memory = Memory::host) const;
  /// Empty but on rank 0.
  template <class T>
  std::vector<double> gathered(const T* field) const;

  /// Calls `compute` for all planes, and then the halos are those of the neighbours. The outer planes come
  /// first, and are in transit during the rest. Ranges begin at multiples of `granule`.
  template <class T>
  void step(const Halos<T>& halos, const std::function<void(Planes)>& compute, int granule = 1) const;

  /// Calls `work` on whole lines along the cut, of which each rank has a share, and then puts them back. The
  /// lines are numbered as the cells of a plane, and lie side by side. It is for domains of several ranks.
  template <class T>
  void across_planes(T* field,
                     const std::function<void(T* lines, std::int64_t first, std::int64_t count)>& work) const;

 private:
  Box own_box(Ghosts ghosts, bool with_halos) const;
  template <class T>
  T* plane_of(T* field, int plane) const;
  template <class T>
  void send(const Halos<T>& halos) const;
  template <class T>
  void receive(const Halos<T>& halos) const;

  const Team* team_;
  Executor* executor_;
  Shape shape_;
  Grid grid_;
};

/// Some fields on a domain, which begin as zeros.
template <class T>
class FieldSet {
 public:
  FieldSet() = default;
  FieldSet(const Domain& domain, int count)
      : values_(domain.executor(), count * domain.grid().size),
        origin_(domain.grid().origin),
        size_(domain.grid().size),
        count_(count) {
    values_.fill_bytes(0);
  }

  int count() const { return count_; }
  /// Null if there is no such field.
  T* operator[](int field) { return field < count_ ? values_.data() + field * size_ + origin_ : nullptr; }
  std::vector<T*> all() {
    std::vector<T*> fields(count_);
    for (int field = 0; field < count_; ++field) {
      fields[field] = (*this)[field];
    }
    return fields;
  }

 private:
  Buffer<T> values_;
  std::int64_t origin_ = 0;
  std::int64_t size_ = 0;
  int count_ = 0;
};

/// Some of this rank's cells, whose values pass between the host and any field.
template <class T>
class CellList {
 public:
  CellList(Executor& executor, const std::vector<std::int64_t>& indices);

  std::int64_t size() const { return indices_.size(); }
  std::vector<T> pick(const T* field);
  void place(T* field, const std::vector<T>& values);
  void clear(T* field);

 private:
  Executor* executor_;
  Buffer<std::int64_t> indices_;
  Buffer<T> values_;
};

}  // namespace headrace::flow
