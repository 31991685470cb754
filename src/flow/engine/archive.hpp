#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "flow/engine/domain.hpp"
#include "headrace/kernel/fields.hpp"

namespace headrace::flow {

/// A solver's state on its way to or from a checkpoint. One function of the solver names its parts for both
/// ways, on all ranks. Fields are whole and dense in it, so it does not depend on the number of ranks.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::vector<std::string> parts) : parts_(std::move(parts)), restores_(true) {}

  bool restores() const { return restores_; }
  std::vector<std::string>& parts() { return parts_; }

  /// For values that are the same on all ranks, or that only rank 0 needs.
  template <class... Values>
  void carry(Values&... values) {
    if (restores_) {
      kernel::from_bytes(next(), values...);
    } else {
      parts_.push_back(kernel::to_bytes(values...));
    }
  }

  template <class T>
  void carry_fields(const Domain& domain, const std::vector<T*>& fields) {
    const std::size_t bytes = domain.dense_size(Ghosts::with) * sizeof(T);
    for (T* const field : fields) {
      if (!restores_) {
        parts_.emplace_back(domain.team().leads() ? bytes : 0, '\0');
        domain.gather(field, reinterpret_cast<T*>(parts_.back().data()), Ghosts::with);
      } else if (const std::string part = next(); part.size() == bytes) {
        domain.load(field, reinterpret_cast<const T*>(part.data()), Ghosts::with);
      } else {
        throw InputError("the checkpoint's fields are not of this run's size");
      }
    }
  }

 private:
  std::string next() {
    if (taken_ == parts_.size()) {
      throw InputError("the checkpoint has fewer parts than this run needs");
    }
    return std::move(parts_[taken_++]);
  }

  std::vector<std::string> parts_;
  std::size_t taken_ = 0;
  bool restores_ = false;
};

}  // namespace headrace::flow
