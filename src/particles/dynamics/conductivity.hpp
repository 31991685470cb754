#pragma once

#include <span>

#include "headrace/particles/md.hpp"

namespace headrace::particles {

std::int64_t least_samples(const Stage& stage);

/// From the heat current at every `Plan::coupling_steps`, in metal units.
Conductivity conductivity_of(std::span<const Vector> currents, const Stage& stage, const Cell& cell,
                             std::optional<double> thickness, double temperature);

}  // namespace headrace::particles
