#include "flow/engine/domain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "flow/engine/moves.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace::flow {
namespace {

template <class T>
Moves<T> moves_of(Executor& executor) {
  return kernel::dispatch(executor, [](auto& device) { return moves<T>(device); });
}

Grid grid_of(const Team& team, const Shape& shape) {
  constexpr std::int64_t line = 32;
  Grid grid{.cells = shape.cells,
            .halo = shape.halo,
            .cut = shape.cut,
            .first_plane = team.start(team.rank()),
            .all_planes = shape.cells[shape.cut]};
  grid.cells[grid.cut] = team.start(team.rank() + 1) - grid.first_plane;
  grid.stride = {1, round_up(grid.cells[0] + 2 * grid.halo[0], line), 0};
  grid.stride[2] = grid.stride[1] * (grid.cells[1] + 2 * grid.halo[1]);
  // A population of a ghost cell lies one cell further out than the ghost itself.
  const std::int64_t margin = line + (grid.halo[0] > 0 ? grid.stride[grid.cut] + grid.stride[1] : 0);
  grid.origin = margin + grid.index({0, grid.halo[1], grid.halo[2]});
  // The odd number of lines keeps the fields of one cell in different sets of a cache.
  grid.size =
      round_up(2 * margin + grid.stride[2] * (grid.cells[2] + 2 * grid.halo[2]), 32 * line) + 5 * line;
  return grid;
}

}  // namespace

Domain::Domain(const Team& team, Executor& executor, const Shape& shape)
    : team_(&team), executor_(&executor), shape_(shape), grid_(grid_of(team, shape)) {}

int Domain::neighbour(int side) const {
  const int size = team_->size();
  return shape_.periodic || !grid_.reaches(grid_.cut, side)
             ? (team_->rank() + (side == 0 ? size - 1 : 1)) % size
             : -1;
}

std::int64_t Domain::dense_size(Ghosts ghosts) const {
  Box box = own_box(ghosts, true);
  box.end[grid_.cut] += grid_.all_planes - grid_.cells[grid_.cut];
  return box.cells();
}

void Domain::require_room(std::size_t bytes_a_cell) const {
  const double bytes = static_cast<double>(grid_.size) * static_cast<double>(bytes_a_cell);
  if (const std::int64_t available = executor_->available_memory(); bytes > static_cast<double>(available)) {
    throw MemoryError(fmt::format(
        "the grid needs {:.3g} GiB on {}, and {:.3g} GiB are available; use fewer cells or more ranks",
        std::ldexp(bytes, -30), to_string(executor_->device()), std::ldexp(available, -30)));
  }
}

Box Domain::own_box(Ghosts ghosts, bool with_halos) const {
  Box box = grid_.box();
  for (int axis = 0; axis < 3 && ghosts == Ghosts::with; ++axis) {
    box.begin[axis] -= with_halos || grid_.reaches(axis, 0) ? grid_.halo[axis] : 0;
    box.end[axis] += with_halos || grid_.reaches(axis, 1) ? grid_.halo[axis] : 0;
  }
  return box;
}

template <class T>
void Domain::load(T* field, const T* whole, Ghosts ghosts, Memory memory) const {
  const Box box = own_box(ghosts, true);
  const View<const T> part(whole + box.cells() / box.extent(grid_.cut) * grid_.first_plane, box.cells());
  const InputArray<T> dense(team_->context(), *executor_, part, memory);
  moves_of<T>(*executor_).unpack(*executor_, grid_, box, dense.view().data(), field);
}

template <class T>
void Domain::gather(const T* field, T* whole, Ghosts ghosts, Memory memory) const {
  const Box box = own_box(ghosts, false);
  Message message(team_->leads() ? 0 : box.cells() * sizeof(T), 0);
  T* const target = team_->leads() ? whole : reinterpret_cast<T*>(message.data());
  if (executor_->on_gpu() && memory == Memory::host) {
    Buffer<T> dense(*executor_, box.cells());
    moves_of<T>(*executor_).pack(*executor_, grid_, box, field, dense.data());
    // A checkpoint has ghosts, and must pass although a stop was requested.
    if (ghosts == Ghosts::with || team_->size() > 1) {
      executor_->download(target, dense.data(), box.cells() * sizeof(T));
    } else {
      download_bytes(team_->context(), *executor_, bytes_of(View(target, box.cells())),
                     bytes_of(dense.view()));
    }
  } else {
    moves_of<T>(*executor_).pack(*executor_, grid_, box, field, target);
    executor_->synchronize();
  }
  if (!team_->leads()) {
    team_->send(0, std::move(message));
    return;
  }
  T* next = whole + box.cells();
  for (int rank = 1; rank < team_->size(); ++rank) {
    const Message theirs = team_->receive(rank);
    std::memcpy(next, theirs.data(), theirs.size());
    const std::size_t count = theirs.size() / sizeof(T);
    next += count;
  }
}

template <class T>
std::vector<double> Domain::gathered(const T* field) const {
  std::vector<T> whole(team_->leads() ? shape_.count() : 0);
  gather(field, whole.data());
  if constexpr (std::is_same_v<T, double>) {
    return whole;
  } else {
    return {whole.begin(), whole.end()};
  }
}

template <class T>
T* Domain::plane_of(T* field, int plane) const {
  Cell corner{-grid_.halo[0], -grid_.halo[1], 0};
  corner[grid_.cut] = plane;
  return field + grid_.index(corner);
}

template <class T>
void Domain::send(const Halos<T>& halos) const {
  const std::size_t bytes = halos.depth * grid_.stride[grid_.cut] * sizeof(T);
  for (int side = 0; side < 2; ++side) {
    if (neighbour(side) < 0) {
      continue;
    }
    Message message;
    for (T* const field : side == 0 ? halos.downward : halos.upward) {
      message.resize(message.size() + bytes);
      executor_->download(&message[message.size() - bytes],
                          plane_of(field, side == 0 ? 0 : grid_.cells[grid_.cut] - halos.depth), bytes);
    }
    team_->send(neighbour(side), std::move(message), side == 0 ? Team::downward : Team::upward);
  }
}

template <class T>
void Domain::receive(const Halos<T>& halos) const {
  const std::size_t bytes = halos.depth * grid_.stride[grid_.cut] * sizeof(T);
  const int planes = grid_.cells[grid_.cut];
  for (int side = 0; side < 2; ++side) {
    if (neighbour(side) < 0) {
      continue;
    }
    const bool alone = team_->size() == 1;
    const Message message =
        alone ? Message() : team_->receive(neighbour(side), side == 0 ? Team::upward : Team::downward);
    std::size_t taken = 0;
    for (T* const field : side == 0 ? halos.upward : halos.downward) {
      T* const halo = plane_of(field, side == 0 ? -halos.depth : planes);
      if (alone) {
        executor_->copy(halo, plane_of(field, side == 0 ? planes - halos.depth : 0), bytes);
      } else {
        executor_->upload(halo, &message[taken], bytes);
        taken += bytes;
      }
    }
  }
}

template <class T>
void Domain::step(const Halos<T>& halos, const std::function<void(Planes)>& compute, int granule) const {
  const int planes = grid_.cells[grid_.cut];
  const auto compute_any = [&](int begin, int end) {
    if (begin < end && compute) {
      compute({begin, end});
    }
  };
  if (team_->size() == 1) {
    compute_any(0, planes);
  } else {
    const int low = neighbour(0) < 0 ? 0 : std::min(round_up(halos.depth, granule), planes);
    const int high = neighbour(1) < 0 ? planes : std::max((planes - halos.depth) / granule * granule, low);
    compute_any(0, low);
    compute_any(high, planes);
    send(halos);
    compute_any(low, high);
  }
  receive(halos);
}

template <class T>
void Domain::across_planes(T* field, const std::function<void(T*, std::int64_t, std::int64_t)>& work) const {
  const int planes = grid_.cells[grid_.cut];
  const std::int64_t in_plane = grid_.box().cells() / planes;
  const auto first_of = [&](int rank) { return in_plane * rank / team_->size(); };
  const auto count_of = [&](int rank) { return first_of(rank + 1) - first_of(rank); };
  const std::int64_t own = count_of(team_->rank());
  Buffer<T> slab(*executor_, planes * in_plane);
  Buffer<T> lines(*executor_, own * grid_.all_planes);
  moves_of<T>(*executor_).pack(*executor_, grid_, grid_.box(), field, slab.data());
  std::vector<T> by_planes = slab.download();
  for (int rank = 0; rank < team_->size(); ++rank) {
    Message message;
    for (int plane = 0; plane < planes; ++plane) {
      message.append(reinterpret_cast<const char*>(by_planes.data() + plane * in_plane + first_of(rank)),
                     count_of(rank) * sizeof(T));
    }
    team_->send(rank, std::move(message));
  }
  for (int rank = 0; rank < team_->size(); ++rank) {
    if (const Message message = team_->receive(rank); !message.empty()) {
      executor_->upload(lines.data() + team_->start(rank) * own, message.data(), message.size());
    }
  }
  work(lines.data(), first_of(team_->rank()), own);
  const std::vector<T> by_lines = lines.download();
  for (int rank = 0; rank < team_->size(); ++rank) {
    team_->send(rank, Message(reinterpret_cast<const char*>(by_lines.data() + team_->start(rank) * own),
                              (team_->start(rank + 1) - team_->start(rank)) * own * sizeof(T)));
  }
  for (int rank = 0; rank < team_->size(); ++rank) {
    const Message message = team_->receive(rank);
    const std::size_t bytes = count_of(rank) * sizeof(T);
    for (int plane = 0; plane < planes; ++plane) {
      message.copy(reinterpret_cast<char*>(by_planes.data() + plane * in_plane + first_of(rank)), bytes,
                   plane * bytes);
    }
  }
  slab.upload(view_of(by_planes));
  moves_of<T>(*executor_).unpack(*executor_, grid_, grid_.box(), slab.data(), field);
}

template <class T>
CellList<T>::CellList(Executor& executor, const std::vector<std::int64_t>& indices)
    : executor_(&executor), indices_(executor, view_of(indices)) {}

template <class T>
std::vector<T> CellList<T>::pick(const T* field) {
  values_ = Buffer<T>(*executor_, indices_.size());
  moves_of<T>(*executor_).pick(*executor_, indices_.view(), field, values_.data());
  return values_.download();
}

template <class T>
void CellList<T>::place(T* field, const std::vector<T>& values) {
  values_ = Buffer<T>(*executor_, view_of(values));
  moves_of<T>(*executor_).place(*executor_, indices_.view(), values_.data(), field);
}

template <class T>
void CellList<T>::clear(T* field) {
  moves_of<T>(*executor_).place(*executor_, indices_.view(), nullptr, field);
}

template void Domain::load(float*, const float*, Ghosts, Memory) const;
template void Domain::load(double*, const double*, Ghosts, Memory) const;
template void Domain::gather(const float*, float*, Ghosts, Memory) const;
template void Domain::gather(const double*, double*, Ghosts, Memory) const;
template std::vector<double> Domain::gathered(const float*) const;
template std::vector<double> Domain::gathered(const double*) const;
template void Domain::step(const Halos<float>&, const std::function<void(Planes)>&, int) const;
template void Domain::step(const Halos<double>&, const std::function<void(Planes)>&, int) const;
template void Domain::across_planes(float*,
                                    const std::function<void(float*, std::int64_t, std::int64_t)>&) const;
template void Domain::across_planes(double*,
                                    const std::function<void(double*, std::int64_t, std::int64_t)>&) const;
template class CellList<float>;
template class CellList<double>;

}  // namespace headrace::flow
