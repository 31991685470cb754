// Each job's side on the ranks other than 0.
#pragma once

#include "flow/engine/team.hpp"

namespace headrace::flow {

template <class T>
struct Stencil;

template <class... Values>
void read_brief(kernel::MessageReader& brief, Values&... values) {
  (kernel::get(brief, values), ...);
}

void assist_with(Context& context, Job job, kernel::MessageReader& brief);

template <class T>
void assist_stencil(Context& context, kernel::MessageReader& brief, const Stencil<T>* functor);
void assist_case(Context& context, Job job, kernel::MessageReader& brief);
void assist_shallow(Context& context, kernel::MessageReader& brief);

}  // namespace headrace::flow
