#pragma once

#include <memory>

#include "frame/command.hpp"

namespace headrace::cli {

std::unique_ptr<Command> make_flow_stencil();
std::unique_ptr<Command> make_flow_lbm();
std::unique_ptr<Command> make_flow_incompressible();
std::unique_ptr<Command> make_flow_flood();
std::unique_ptr<Command> make_flow_debris();

}  // namespace headrace::cli
