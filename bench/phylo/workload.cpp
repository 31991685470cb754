#include "phylo/workload.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "harness/trial.hpp"
#include "headrace/io/output.hpp"
#include "phylo/mcmc/checkpoint.hpp"
#include "phylo/mcmc/team.hpp"
#include "phylo/script/plan.hpp"

namespace headrace::bench {

PhyloWorkload::PhyloWorkload(std::string_view matrix, const std::string& commands, int seed)
    : commands_(
          fmt::format("execute matrix.nex;\nset seed={0} swapseed={0};\nmcmcp filename=samples;\n", seed)) {
  // MrBayes wants a line for each command, and no compression.
  for (const char character : commands) {
    commands_ += character;
    commands_ += character == ';' ? "\n" : "";
  }
  const std::filesystem::path plain = data_file("phylo/data") / fmt::format("{}.nex", matrix);
  io::Input input(std::filesystem::exists(plain) ? plain.string() : plain.string() + ".gz");
  io::Output output(folder_ / "matrix.nex");
  std::array<char, 1 << 16> block{};
  while (const std::size_t size = input.read(block)) {
    output.write({block.data(), size});
  }
  output.commit();
}

void PhyloWorkload::write_commands(std::string_view settings) const {
  io::Output output(folder_ / "commands.nex");
  output.write(
      fmt::format("#NEXUS\nbegin mrbayes;\nset autoclose=yes nowarn=yes {};\n{}end;\n", settings, commands_));
  output.commit();
}

phylo::Script PhyloWorkload::script() const {
  write_commands("");
  return phylo::Script(folder_ / "commands.nex", {.output = folder_ / "samples"});
}

phylo::AnalysisReport PhyloWorkload::run(Context& context) const {
  const phylo::Script read = script();
  const phylo::RunReport report = phylo::run(context, read, {.overwrite = true});
  phylo::Analysis analysis = read.plan().analyses().back()->analysis;
  analysis.sampling.precision = Precision::full;
  const phylo::Sampler sampler(analysis, {}, {});
  const std::vector first{chains().front()};
  const double expected = phylo::Team(sampler, context, context.cpu(), 0, first).chain(0).lnl();
  check_answer("the last likelihood", std::abs(first[0].lnl - expected) <= -1e-6 * expected);
  return report.analyses.back();
}

std::vector<phylo::ChainRecord> PhyloWorkload::chains() const {
  return phylo::load_checkpoint(folder_ / "samples.ckp").chains;
}

double PhyloWorkload::run_mrbayes(bool with_beagle) const {
  write_commands(with_beagle ? "usebeagle=yes" : "usebeagle=no");
  run_program({"mb", "-v"});
  return run_program({"sh", "-c", R"(cd "$0" && exec mb commands.nex </dev/null)", folder_ / ""}).seconds;
}

std::vector<std::filesystem::path> PhyloWorkload::samples(std::string_view ending) const {
  return phylo::sample_files(folder_ / "samples", ending);
}

}  // namespace headrace::bench
