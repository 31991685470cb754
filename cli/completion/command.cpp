#include <memory>
#include <string_view>

#include "completion/scripts.hpp"
#include "core/commands.hpp"
#include "frame/values.hpp"

namespace headrace::cli {
namespace {

constexpr Choices<std::string_view, 2> scripts{{{"bash", bash_script}, {"zsh", zsh_script}}};

class Completion : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "Prints the script with which the Tab key completes headrace's commands, flags and values. An "
            "installed package has put it in place already. Otherwise add this line to ~/.bashrc, or the "
            "like to ~/.zshrc after compinit:\n\n  source <(headrace completion bash)",
        .arguments = {{.name = "SHELL", .help = "bash or zsh", .set = store(script_, one_of(scripts))}}};
  }

  ExitStatus run(Invocation& invocation) override {
    io::Output* const output = invocation.open_result({});
    invocation.begin_write();
    if (output != nullptr) {
      output->write(script_);
    }
    invocation.figures().add("shell", name_of(script_, scripts));
    return ExitStatus::done;
  }

 private:
  std::string_view script_;
};

}  // namespace

std::unique_ptr<Command> make_completion() {
  return std::make_unique<Completion>();
}

}  // namespace headrace::cli
