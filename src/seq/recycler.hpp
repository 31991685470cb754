#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace headrace::seq {

/// Hands out objects that come back when their last owner lets go, on any thread. A stream's batches so keep
/// their memory, whose pages would cost as much to fault in again as to fill.
template <class T>
class Recycler {
 public:
  /// A new object, or one as it was left.
  std::shared_ptr<T> take() {
    std::unique_ptr<T> object = spares_->pop();
    return {object ? object.release() : new T(), [spares = spares_](T* used) { spares->push(used); }};
  }

 private:
  class Spares {
   public:
    std::unique_ptr<T> pop() {
      const std::scoped_lock lock(mutex_);
      if (objects_.empty()) {
        // Room for its return, which must not throw.
        objects_.reserve(++made_);
        return nullptr;
      }
      std::unique_ptr<T> object = std::move(objects_.back());
      objects_.pop_back();
      return object;
    }

    void push(T* object) {
      const std::scoped_lock lock(mutex_);
      objects_.emplace_back(object);
    }

   private:
    std::mutex mutex_;
    std::vector<std::unique_ptr<T>> objects_;
    std::size_t made_ = 0;
  };

  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
};

}  // namespace headrace::seq
