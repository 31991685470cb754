#pragma once

#include <memory>

#include "frame/command.hpp"

namespace headrace::cli {

std::unique_ptr<Command> make_mining_kmeans();
std::unique_ptr<Command> make_mining_knn();
std::unique_ptr<Command> make_mining_itemsets();
std::unique_ptr<Command> make_mining_rules();
std::unique_ptr<Command> make_mining_topk();
std::unique_ptr<Command> make_mining_corr();
std::unique_ptr<Command> make_mining_canopy();

}  // namespace headrace::cli
