#include "core/device_sheets.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "headrace/core/bytes.hpp"

namespace headrace::cli {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

constexpr Unit gigabytes{.name = "GB/s", .size = 1e9};
constexpr Unit gigaflops{.name = "GFLOP/s", .size = 1e9};
constexpr Unit billions{.name = "G/s", .size = 1e9};
constexpr Unit microseconds{.name = "us", .size = 1e-6};

// The JSON has the key and a figure in base units; people get the label and a rounded figure.
struct Name {
  std::string_view key;
  std::string_view label;
};

template <class Value>
void add(Sheet& sheet, Name name, Value value, std::string_view shown) {
  sheet.text += fmt::format("  {:<36}{}\n", name.label, shown);
  sheet.figures.add(name.key, std::move(value));
}

template <class Value>
void add(Sheet& sheet, Name name, const Value& value) {
  add(sheet, name, value, fmt::to_string(value));
}

void add_size(Sheet& sheet, Name name, std::int64_t bytes) {
  add(sheet, name, bytes, format_bytes(bytes));
}

void add_rate(Sheet& sheet, Name name, double rate, Unit unit) {
  add(sheet, name, rate, fmt::format("{:.1f} {}", rate / unit.size, unit.name));
}

void add_extent(Sheet& sheet, Name name, const std::array<int, 3>& extent) {
  add(sheet, name, std::vector<std::int64_t>(extent.begin(), extent.end()),
      fmt::to_string(fmt::join(extent, " x ")));
}

void add_version(Sheet& sheet, Name name, const std::string& version) {
  add(sheet, name, version.empty() ? std::nullopt : std::optional(version),
      version.empty() ? "none" : version);
}

void add_problem(Sheet& sheet, std::string_view lead, const std::optional<GpuProblem>& problem) {
  if (problem) {
    sheet.text += fmt::format("  {}: {}\n  What to do: {}\n", lead, problem->reason, problem->remedy);
  }
  sheet.figures.add("problem", problem ? std::optional(problem->reason) : std::nullopt);
  sheet.figures.add("remedy", problem ? std::optional(problem->remedy) : std::nullopt);
}

void add_measured(Sheet& sheet, Sheet measured) {
  sheet.text += measured.text;
  sheet.figures.add("measured", std::move(measured.figures));
}

Sheet rates_sheet(const CpuRates& rates) {
  Sheet sheet;
  add(sheet, {"threads", "Threads measured"}, rates.threads);
  add_rate(sheet, {"copy_bytes_per_second", "Copy, read plus written"}, rates.copy_bytes_per_second,
           gigabytes);
  add_rate(sheet, {"fp32_flops", "FP32 multiply-add"}, rates.fp32_flops, gigaflops);
  add_rate(sheet, {"fp64_flops", "FP64 multiply-add"}, rates.fp64_flops, gigaflops);
  add_rate(sheet, {"int16_operations_per_second", "16-bit additions and maxima"},
           rates.int16_operations_per_second, billions);
  return sheet;
}

Sheet rates_sheet(const GpuRates& rates) {
  Sheet sheet;
  add_rate(sheet, {"copy_bytes_per_second", "Copy, read plus written"}, rates.copy_bytes_per_second,
           gigabytes);
  add_rate(sheet, {"pinned_upload_bytes_per_second", "Host to device, pinned"},
           rates.pinned_upload_bytes_per_second, gigabytes);
  add_rate(sheet, {"pageable_upload_bytes_per_second", "Host to device, pageable"},
           rates.pageable_upload_bytes_per_second, gigabytes);
  add_rate(sheet, {"fp32_flops", "FP32 multiply-add"}, rates.fp32_flops, gigaflops);
  add_rate(sheet, {"fp64_flops", "FP64 multiply-add"}, rates.fp64_flops, gigaflops);
  add_rate(sheet, {"dpx32_per_second", "max(a + b, c), 32-bit"}, rates.dpx32_per_second, billions);
  add_rate(sheet, {"dpx16_per_second", "max(a + b, c), 16-bit"}, rates.dpx16_per_second, billions);
  add_rate(sheet, {"launch_seconds", "Kernel launch"}, rates.launch_seconds, microseconds);
  add_rate(sheet, {"launch_and_wait_seconds", "Kernel launch and wait"}, rates.launch_and_wait_seconds,
           microseconds);
  return sheet;
}

}  // namespace

Sheet cpu_sheet(const CpuInfo& cpu, const std::optional<CpuRates>& rates) {
  Sheet sheet{.text = fmt::format("cpu: {}\n", cpu.model)};
  sheet.figures.add("name", cpu.model);
  add(sheet, {"cores", "Cores"}, cpu.cores);
  add(sheet, {"hardware_threads", "Hardware threads"}, cpu.hardware_threads);
  add(sheet, {"usable_threads", "Threads that may be used"}, cpu.usable_threads);
  add_size(sheet, {"memory", "Memory"}, cpu.memory);
  add(sheet, {"vector_target", "Vector target"}, cpu.vector_target);
  add(sheet, {"vector_bits", "Bits in a vector"}, cpu.vector_bits);
  if (rates) {
    add_measured(sheet, rates_sheet(*rates));
  }
  return sheet;
}

Sheet gpu_sheet(const GpuInfo& gpu, const std::optional<GpuRates>& rates) {
  Sheet sheet{.text = fmt::format("gpu:{}: {}\n", gpu.index, gpu.name)};
  sheet.figures.add("index", gpu.index);
  sheet.figures.add("name", gpu.name);
  add(sheet, {"capability", "Compute capability"},
      fmt::format("{}.{}", gpu.capability_major, gpu.capability_minor));
  add_size(sheet, {"memory", "Memory"}, gpu.memory);
  add(sheet, {"multiprocessors", "Multiprocessors"}, gpu.multiprocessors);
  add(sheet, {"warp_size", "Threads in a warp"}, gpu.warp_size);
  add(sheet, {"max_threads_per_block", "Most threads in a block"}, gpu.max_threads_per_block);
  add(sheet, {"max_threads_per_multiprocessor", "Most threads on a multiprocessor"},
      gpu.max_threads_per_multiprocessor);
  add_extent(sheet, {"max_block_size", "Largest block"}, gpu.max_block_size);
  add_extent(sheet, {"max_grid_size", "Largest grid"}, gpu.max_grid_size);
  add(sheet, {"registers_per_multiprocessor", "Registers on a multiprocessor"},
      gpu.registers_per_multiprocessor);
  add_size(sheet, {"shared_memory_per_block", "Shared memory for a block"}, gpu.shared_memory_per_block);
  add_size(sheet, {"shared_memory_per_multiprocessor", "Shared memory on a multiprocessor"},
           gpu.shared_memory_per_multiprocessor);
  add_size(sheet, {"constant_memory", "Constant memory"}, gpu.constant_memory);
  add_size(sheet, {"l2_cache", "L2 cache"}, gpu.l2_cache);
  add_problem(sheet, "It cannot be used", gpu.problem);
  if (rates) {
    add_measured(sheet, rates_sheet(*rates));
  }
  return sheet;
}

Sheet cuda_sheet(const GpuSurvey& survey) {
  Sheet sheet{.text = "CUDA\n"};
  add_version(sheet, {"runtime_version", "In this build"}, survey.runtime_version);
  add_version(sheet, {"driver_version", "Supported by the driver"}, survey.driver_version);
  const std::vector<int> architectures = gpu_architectures();
  add(sheet, {"architectures", "Architectures in this build"},
      std::vector<std::int64_t>(architectures.begin(), architectures.end()),
      architectures.empty() ? "none" : fmt::to_string(fmt::join(architectures, ", ")));
  add_problem(sheet, "No GPU can be used", survey.problem);
  return sheet;
}

}  // namespace headrace::cli
