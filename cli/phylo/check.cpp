#include "headrace/phylo/check.hpp"

#include "phylo/commands.hpp"
#include "phylo/script_flags.hpp"

namespace headrace::cli {
namespace {

class Check : public Command {
 public:
  Usage usage() override {
    FlagGroup flags = script_.group();
    flags.flags.push_back(
        script_.tree_flag("The starting tree, in Newick or NEXUS", "the file's, or a random one"));
    flags.flags.push_back(script_.seed_flag());
    return {.description =
                "Reads a file as `phylo run` would, and names each mistake and each model that is not "
                "supported with "
                "its line. If there is none it prints the model, its priors and moves, the memory that it "
                "needs, and "
                "a rough time. Nothing is sampled or written.",
            .arguments = {script_.argument("FILE")},
            .groups = {flags}};
  }

  ExitStatus run(Invocation& invocation) override {
    const phylo::Script script = script_.read(invocation);
    io::Output* const output = invocation.open_result(script.inputs());
    const phylo::Check found = phylo::check(invocation.begin_compute(), script);
    invocation.begin_write();
    if (output != nullptr) {
      output->write(found.description);
    }
    Figures& figures = invocation.figures();
    figures.add("taxa", found.taxa);
    figures.add("characters", found.characters);
    figures.add("patterns", found.patterns);
    figures.add("divisions", found.divisions);
    figures.add("analyses", found.analyses);
    figures.add("memory_bytes", found.memory);
    figures.add("estimated_cpu_seconds", found.cpu_seconds);
    figures.add("estimated_gpu_seconds", found.gpu_seconds);
    return ExitStatus::done;
  }

 private:
  ScriptFlags script_;
};

}  // namespace

std::unique_ptr<Command> make_phylo_check() {
  return std::make_unique<Check>();
}

}  // namespace headrace::cli
