#include "frame/session.hpp"

#include <fmt/core.h>

#include <exception>
#include <optional>
#include <string>
#include <utility>

#include "frame/cuda_context.hpp"
#include "frame/gil.hpp"
#include "headrace/core/bytes.hpp"
#include "headrace/core/error.hpp"

namespace headrace::python {
namespace {

Device device_of(const Keywords& keywords, int array_gpu) {
  const std::string name = keywords.text("device");
  const Device device = Device::parse(name);
  if (array_gpu < 0) {
    return device;
  }
  const bool any_gpu = device.kind != Device::Kind::cpu && !name.starts_with("gpu:");
  if (!any_gpu && device != Device::gpu(array_gpu)) {
    throw InputError(fmt::format("device is '{}', but an array is on gpu:{}: move it, or leave device out",
                                 name, array_gpu));
  }
  return Device::gpu(array_gpu);
}

std::int64_t max_memory_of(const Keywords& keywords) {
  constexpr const char* name = "max_memory";
  if (!keywords.has(name)) {
    return 0;
  }
  return keywords.is_text(name) ? parse_size(keywords.text(name)) : keywords.integer(name, 1, INT64_MAX);
}

}  // namespace

Session::Session(const Keywords& keywords, int array_gpu)
    : resources_{.device = device_of(keywords, array_gpu),
                 .threads = keywords.has("threads") ? keywords.count("threads", 1) : 0,
                 .max_memory = max_memory_of(keywords)},
      arrays_on_gpu_(array_gpu >= 0) {}

Session::~Session() {
  if (loan_.context) {
    context_pool().give_back(std::move(loan_));
  }
}

std::uintptr_t Session::stream() {
  std::uintptr_t stream = 0;
  attempt(true,
          [&](Context& context) { stream = reinterpret_cast<std::uintptr_t>(context.gpu().activate()); });
  return stream;
}

void Session::run(double seconds, const std::function<void(Context&)>& job) {
  constexpr double brief_seconds = 0.1;
  constexpr double threads_to_a_gpu = 100;
  const bool brief = seconds < (arrays_on_gpu_ ? threads_to_a_gpu : 1) * brief_seconds;
  if (brief && resources_.device.kind == Device::Kind::automatic) {
    resources_.device = Device::cpu();
  }
  std::exception_ptr failure;
  try {
    attempt(brief, job);
  } catch (...) {
    failure = std::current_exception();
  }
  if (loan_.context) {
    context_pool().give_back(std::move(loan_));
  }
  context_pool().tidy();
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void Session::attempt(bool brief, const std::function<void(Context&)>& job) {
  if (!loan_.context) {
    loan_ = context_pool().take(resources_);
  }
  const Cancellation cancellation = loan_.context->options().cancellation;
  (brief ? without_gil : interruptibly)(cancellation, [&] {
    std::optional<KeptCudaContext> kept;
    if (resources_.device != Device::cpu()) {
      kept.emplace();
    }
    try {
      job(*loan_.context);
    } catch (const ResourceError&) {
      // A context remembers that its GPU did not start, and the next call should try again.
      loan_.context.reset();
      throw;
    }
  });
}

void bind_session(nb::module_& native) {
  nb::class_<Session>(native, "Session")
      .def(
          "__init__",
          [](Session* session, nb::dict keywords, int array_gpu) {
            new (session) Session(Keywords(std::move(keywords)), array_gpu);
          },
          nb::arg("keywords"), nb::arg("array_gpu"))
      .def("stream", &Session::stream);
}

}  // namespace headrace::python
