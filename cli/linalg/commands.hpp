#pragma once

#include <memory>

#include "frame/command.hpp"

namespace headrace::cli {

std::unique_ptr<Command> make_linalg_info();
std::unique_ptr<Command> make_linalg_spmv();
std::unique_ptr<Command> make_linalg_solve();
std::unique_ptr<Command> make_linalg_chol();
std::unique_ptr<Command> make_linalg_eig();
std::unique_ptr<Command> make_linalg_pagerank();

}  // namespace headrace::cli
