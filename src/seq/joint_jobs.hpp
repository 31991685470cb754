// The jobs that ranks do together. A brief starts with the job's kind.
#pragma once

#include <cstdint>

#include "headrace/core/context.hpp"
#include "headrace/kernel/message.hpp"

namespace headrace::seq {

enum class JobKind : std::uint8_t { align, search };

/// These take the rest of the brief, and throw Cancelled when rank 0 ends the job.
void assist_alignment(Context& context, kernel::MessageReader& brief);
void assist_search(Context& context, kernel::MessageReader& brief);

}  // namespace headrace::seq
