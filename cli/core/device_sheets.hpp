#pragma once

#include <optional>
#include <string>

#include "frame/figures.hpp"
#include "headrace/core/devices.hpp"

namespace headrace::cli {

/// Facts about a device, for people and for `--json`. Both are made together so that neither lacks one.
struct Sheet {
  std::string text;
  Figures figures{};
};

Sheet cpu_sheet(const CpuInfo& cpu, const std::optional<CpuRates>& rates);
Sheet gpu_sheet(const GpuInfo& gpu, const std::optional<GpuRates>& rates);
/// The versions of CUDA, and why there is no GPU if there is none.
Sheet cuda_sheet(const GpuSurvey& survey);

}  // namespace headrace::cli
