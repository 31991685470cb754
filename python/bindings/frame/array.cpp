#include "frame/array.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "frame/cuda_context.hpp"
#include "frame/gil.hpp"
#include "frame/text.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/context.hpp"
#include "headrace/core/error.hpp"

namespace headrace::python {
namespace {

using Code = nb::dlpack::dtype_code;

std::string name_of(nb::dlpack::dtype dtype) {
  constexpr auto families = std::to_array<std::pair<Code, std::string_view>>({{Code::Int, "int"},
                                                                              {Code::UInt, "uint"},
                                                                              {Code::Float, "float"},
                                                                              {Code::Bfloat, "bfloat"},
                                                                              {Code::Complex, "complex"}});
  if (dtype == nb::dtype<bool>()) {
    return "bool";
  }
  for (const auto& [code, family] : families) {
    if (static_cast<Code>(dtype.code) == code && dtype.lanes == 1 && dtype.bits % 8 == 0) {
      return fmt::format("{}{}", family, dtype.bits);
    }
  }
  return fmt::format("DLPack's type {} of {} x {} bits", dtype.code, dtype.lanes, dtype.bits);
}

nb::dlpack::dtype dtype_named(std::string_view name) {
  for (const Code code : {Code::Int, Code::UInt, Code::Float, Code::Bfloat, Code::Complex, Code::Bool}) {
    for (const int bits : {8, 16, 32, 64, 128}) {
      const nb::dlpack::dtype dtype{
          .code = static_cast<std::uint8_t>(code), .bits = static_cast<std::uint8_t>(bits), .lanes = 1};
      if (name_of(dtype) == name) {
        return dtype;
      }
    }
  }
  throw InputError(fmt::format("there is no dtype {}", name));
}

/// A result for a library that we cannot ask for memory.
struct GpuAllocation {
  explicit GpuAllocation(int gpu) : context({.device = Device::gpu(gpu), .pool_memory = false}) {}

  Context context;
  Buffer<std::byte> bytes;
  pid_t process = getpid();
};

void free_allocation(void* memory) noexcept {
  auto* const allocation = static_cast<GpuAllocation*>(memory);
  if (allocation->process == getpid()) {
    const KeptCudaContext kept;
    delete allocation;
  }
}

nb::object empty_on_gpu(const nb::tuple& extents, const nb::str& dtype_name, int gpu) {
  const nb::dlpack::dtype dtype = dtype_named(dtype_name.c_str());
  std::vector<std::size_t> shape;
  std::int64_t bytes = dtype.bits / 8;
  for (const nb::handle extent : extents) {
    bytes *= static_cast<std::int64_t>(shape.emplace_back(nb::cast<std::size_t>(extent)));
  }
  std::unique_ptr<GpuAllocation> allocation;
  without_gil({}, [&] {
    const KeptCudaContext kept;
    auto made = std::make_unique<GpuAllocation>(gpu);
    made->bytes = Buffer<std::byte>(made->context.gpu(), std::max<std::int64_t>(bytes, 1));
    allocation = std::move(made);
  });
  const nb::capsule owner(allocation.get(), free_allocation);
  return nb::ndarray<nb::array_api>(allocation.release()->bytes.data(), shape.size(), shape.data(), owner,
                                    nullptr, dtype, nb::device::cuda::value, gpu)
      .cast();
}

nb::tuple shape_of(const Array& array) {
  nb::list shape;
  for (std::size_t dimension = 0; dimension < array.dimensions(); ++dimension) {
    shape.append(array.extent(dimension));
  }
  return nb::tuple(shape);
}

}  // namespace

Array::Array(nb::handle source, bool writable) : writable_(writable) {
  if (nb::ndarray<> taken; writable && nb::try_cast(source, taken, false)) {
    array_ = nb::ndarray<nb::ro>(taken);
  } else if (writable || !nb::try_cast(source, array_, false)) {
    throw InputError(writable ? "an output is read-only" : "an array does not follow DLPack");
  }
}

std::string Array::dtype() const {
  return name_of(array_.dtype());
}

std::int64_t Array::extent(std::size_t dimension) const {
  if (dimension >= dimensions()) {
    throw InputError("an array has too few dimensions");
  }
  return static_cast<std::int64_t>(array_.shape(dimension));
}

bool Array::on_gpu() const {
  return array_.device_type() == nb::device::cuda::value ||
         array_.device_type() == nb::device::cuda_managed::value;
}

bool Array::is_dense() const {
  if (array_.size() == 0) {
    return true;
  }
  std::int64_t stride = 1;
  for (std::size_t dimension = dimensions(); dimension-- > 0; stride *= extent(dimension)) {
    if (extent(dimension) > 1 && array_.stride(dimension) != stride) {
      return false;
    }
  }
  const bool in_halves = static_cast<Code>(array_.dtype().code) == Code::Complex;
  return address() % std::max<std::size_t>(array_.itemsize() / (in_halves ? 2 : 1), 1) == 0;
}

bool Array::overlaps(const Array& other) const {
  return std::max(address(), other.address()) <
         std::min(address() + array_.nbytes(), other.address() + other.array_.nbytes());
}

View<const std::byte> Array::bytes() const {
  if (!is_dense()) {
    throw InputError("an array is not contiguous and aligned");
  }
  return {static_cast<const std::byte*>(array_.data()), static_cast<std::int64_t>(array_.nbytes())};
}

View<std::byte> Array::writable_bytes() const {
  if (!writable_) {
    throw InputError("an output is read-only");
  }
  const View<const std::byte> all = bytes();
  return {const_cast<std::byte*>(all.data()), all.size()};
}

void bind_array(nb::module_& native) {
  nb::class_<Array>(native, "Array")
      .def(nb::init<nb::handle, bool>(), nb::arg("source"), nb::arg("writable"))
      .def("dtype", [](const Array& array) { return to_str(array.dtype()); })
      .def("shape", shape_of)
      .def("address", &Array::address)
      .def("is_dense", &Array::is_dense)
      .def("overlaps", &Array::overlaps, nb::arg("other"));
  native.def("empty_on_gpu", empty_on_gpu, nb::arg("shape"), nb::arg("dtype"), nb::arg("gpu"));
}

}  // namespace headrace::python
