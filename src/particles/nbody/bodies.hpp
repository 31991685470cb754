#pragma once

#include "headrace/io/input.hpp"
#include "headrace/particles/nbody.hpp"

namespace headrace::particles {

Bodies read_bodies(io::Input input, const std::function<void(std::string_view)>& on_warning);

}  // namespace headrace::particles
