// The device's side of the messages between ranks.
#pragma once

#include "particles/engine/pass.hpp"

namespace headrace::particles {

void pack_vectors(CpuExecutor& executor, View<const int> atoms, const Vector* values, Vector* parcel);
void pack_vectors(GpuExecutor& executor, View<const int> atoms, const Vector* values, Vector* parcel);

/// The parcel has three sums for each of the atoms, which may repeat.
void add_parcel(CpuExecutor& executor, View<const int> atoms, const std::int64_t* parcel,
                const Forces& forces);
void add_parcel(GpuExecutor& executor, View<const int> atoms, const std::int64_t* parcel,
                const Forces& forces);

/// Takes the sums of the atoms from `first` on.
void take_parcel(CpuExecutor& executor, int first, View<std::int64_t> parcel, const Forces& forces);
void take_parcel(GpuExecutor& executor, int first, View<std::int64_t> parcel, const Forces& forces);

}  // namespace headrace::particles
