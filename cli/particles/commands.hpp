#pragma once

#include <memory>

#include "frame/command.hpp"

namespace headrace::cli {

std::unique_ptr<Command> make_particles_energy();
std::unique_ptr<Command> make_particles_md();
std::unique_ptr<Command> make_particles_crystal();
std::unique_ptr<Command> make_particles_nbody();
std::unique_ptr<Command> make_particles_plummer();

}  // namespace headrace::cli
