#include "support/emulator/fibre.hpp"

#include <sys/mman.h>

#include <new>
#include <vector>

namespace headrace::emulator {
namespace {

constexpr std::size_t stack_bytes = std::size_t{256} << 10;
/// A whole number of pages on every system.
constexpr std::size_t guard_bytes = std::size_t{64} << 10;

/// Stacks are kept for reuse, because mapping one takes longer than most threads run.
std::vector<std::byte*>& idle_stacks() {
  static std::vector<std::byte*> stacks;
  return stacks;
}

std::byte* take_stack() {
  if (!idle_stacks().empty()) {
    std::byte* stack = idle_stacks().back();
    idle_stacks().pop_back();
    return stack;
  }
  void* mapping = mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED || mprotect(mapping, guard_bytes, PROT_NONE) != 0) {
    throw std::bad_alloc();
  }
  return static_cast<std::byte*>(mapping) + guard_bytes;
}

/// If all stacks began at the same place in a page, a warp's frames would fight over a few sets of the cache.
std::size_t next_stagger() {
  static std::size_t count = 0;
  return (count++ % 64) * 5 * 64;
}

}  // namespace

Fibre::~Fibre() {
  if (own_stack_ != nullptr) {
    idle_stacks().push_back(own_stack_);
  }
}

void Fibre::prepare(void (*entry)()) {
  if (own_stack_ == nullptr) {
    own_stack_ = take_stack();
  }
#ifdef HEADRACE_ADDRESS_SANITIZER
  // The last user's frames never returned, and so never cleared their red zones.
  ASAN_UNPOISON_MEMORY_REGION(own_stack_, stack_bytes);
#endif
  entry_ = entry;
  stack_bottom_ = own_stack_;
  stack_size_ = stack_bytes - next_stagger();
  context_ = boost::context::detail::make_fcontext(own_stack_ + stack_size_, stack_size_, start);
}

void Fibre::start(boost::context::detail::transfer_t transfer) {
  land(nullptr, transfer);
  arriving->entry_();
}

}  // namespace headrace::emulator
