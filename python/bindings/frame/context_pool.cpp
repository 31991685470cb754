#include "frame/context_pool.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "frame/cuda_context.hpp"
#include "frame/gil.hpp"

namespace headrace::python {

ContextPool::Loan ContextPool::take(const Resources& resources) {
  const auto found = std::ranges::find(idle_.rbegin(), idle_.rend(), resources, &Loan::resources);
  if (found == idle_.rend()) {
    ContextOptions options{
        .device = resources.device, .threads = resources.threads, .max_memory = resources.max_memory};
    return {
        .resources = resources, .context = std::make_unique<Context>(std::move(options)), .forks = forks_};
  }
  Loan loan = std::move(*found);
  idle_.erase(std::next(found).base());
  loan.context->options().cancellation.withdraw();
  return loan;
}

void ContextPool::give_back(Loan loan) {
  if (loan.forks == forks_) {
    idle_.push_back(std::move(loan));
  } else {
    std::ignore = loan.context.release();
  }
}

void ContextPool::tidy() {
  if (is_within_bounds() && idle_.size() <= most_idle) {
    return;
  }
  without_idle([this](std::vector<Loan>& loans) {
    if (loans.size() > most_idle) {
      loans.erase(loans.begin(), loans.end() - most_idle / 2);
    }
    if (!loans.empty() && own_spare().gpu > allowed_gpu_spare_) {
      allow_gpu_spare(loans.back());
    }
    for (auto oldest = loans.begin(); oldest != loans.end() && !is_within_bounds(); ++oldest) {
      oldest->context->release_spare_memory();
    }
  });
}

std::int64_t ContextPool::release_memory() {
  const SpareMemory before = spare_memory();
  without_idle([this](std::vector<Loan>& loans) {
    loans.clear();
    allowed_gpu_spare_ = ample_spare;
  });
  const SpareMemory after = spare_memory();
  return std::max<std::int64_t>(before.host + before.gpu - after.host - after.gpu, 0);
}

void ContextPool::forget() {
  ++forks_;
  for (Loan& loan : std::exchange(idle_, {})) {
    give_back(std::move(loan));
  }
  inherited_ = spare_memory();
}

SpareMemory ContextPool::own_spare() const {
  const SpareMemory all = spare_memory();
  return {.host = all.host - inherited_.host, .gpu = all.gpu - inherited_.gpu};
}

bool ContextPool::is_within_bounds() const {
  const SpareMemory spare = own_spare();
  return spare.host <= ample_spare && spare.gpu <= allowed_gpu_spare_;
}

/// Allocating a gigabyte again costs a good part of sorting it, so a GPU with much to spare may keep more.
void ContextPool::allow_gpu_spare(const Loan& latest) {
  constexpr int share = 64;
  const std::int64_t spare = own_spare().gpu;
  const bool affordable =
      latest.resources.device.needs_gpu() && spare <= latest.context->gpu().available_memory() / share;
  allowed_gpu_spare_ = affordable ? spare + ample_spare / share : ample_spare;
}

/// Freeing a GPU's memory waits for all its work. So the GIL is released, and the contexts leave the pool.
void ContextPool::without_idle(const std::function<void(std::vector<Loan>&)>& work) {
  std::vector<Loan> loans = std::exchange(idle_, {});
  const auto put_back = [&] {
    idle_.insert(idle_.begin(), std::move_iterator(loans.begin()), std::move_iterator(loans.end()));
  };
  try {
    without_gil({}, [&] {
      const KeptCudaContext kept;
      work(loans);
    });
  } catch (...) {
    put_back();
    throw;
  }
  put_back();
}

ContextPool& context_pool() {
  static auto* const pool =
      new ContextPool;  // At exit, CUDA may be gone before a static object's turn comes.
  return *pool;
}

}  // namespace headrace::python
