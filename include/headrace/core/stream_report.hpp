#pragma once

#include "headrace/core/device.hpp"

namespace headrace {

/// How a job that streams its input went.
struct StreamReport {
  Device device = Device::cpu();  ///< Where its results were computed.
  double read_seconds = 0;        ///< Of the thread that reads, which runs beside the rest.
};

}  // namespace headrace
