// The JSON of summaries, which `run` gives too.
#pragma once

#include "frame/figures.hpp"
#include "headrace/phylo/sump.hpp"
#include "headrace/phylo/sumt.hpp"

namespace headrace::cli {

void add_figures(Figures& figures, const phylo::Sump& summary);
void add_figures(Figures& figures, const phylo::Sumt& summary);

}  // namespace headrace::cli
