#include "headrace/phylo/lnl.hpp"

#include <fmt/format.h>

#include "phylo/commands.hpp"
#include "phylo/script_flags.hpp"

namespace headrace::cli {
namespace {

class Lnl : public Command {
 public:
  Usage usage() override {
    FlagGroup flags = script_.group();
    flags.flags.insert(
        flags.flags.begin(),
        script_.tree_flag("The tree with its branch lengths, in Newick or NEXUS", "the file's startvals"));
    return {.description =
                "Prints the natural log of the likelihood of one tree. Nothing is optimised: a parameter "
                "that is not "
                "given stands at its starting value.",
            .arguments = {script_.argument("ALIGNMENT")},
            .groups = {flags}};
  }

  ExitStatus run(Invocation& invocation) override {
    const phylo::Script script = script_.read(invocation);
    io::Output* const output = invocation.open_result(script.inputs());
    const phylo::LogLikelihood found = phylo::lnl(invocation.begin_compute(), script);
    invocation.begin_write();
    if (!found.unset.empty()) {
      invocation.warn(
          fmt::format("no value was given for {}, so the defaults hold: equal rates and frequencies, a shape "
                      "of 1, and no invariable sites",
                      fmt::join(found.unset, ", ")));
    }
    if (output != nullptr) {
      output->write(fmt::format("{:.6f}\n", found.lnl));
    }
    invocation.figures().add("lnl", found.lnl);
    invocation.figures().add("lnpr", found.lnpr);
    invocation.set_device(found.device);
    return ExitStatus::done;
  }

 private:
  ScriptFlags script_;
};

}  // namespace

std::unique_ptr<Command> make_phylo_lnl() {
  return std::make_unique<Lnl>();
}

}  // namespace headrace::cli
