#include "phylo/script_flags.hpp"

#include <fmt/core.h>

#include <utility>

#include "frame/values.hpp"
#include "headrace/io/line_reader.hpp"

namespace headrace::cli {
namespace {

constexpr Choices<Precision, 2> precisions{{{"mixed", Precision::mixed}, {"double", Precision::full}}};

}  // namespace

Argument ScriptFlags::argument(std::string name) {
  return {.name = std::move(name),
          .help = "NEXUS, with or without a mrbayes block, FASTA or PHYLIP. It may be compressed, or -",
          .set = store(file)};
}

FlagGroup ScriptFlags::group() {
  return {
      .title = "Model",
      .flags =
          {{.name = "--model",
            .value = "MODEL",
            .help = "Such as GTR+I+G, HKY+G, LG+G or MK+ASC. Numbers in braces are fixed: HKY{5}+G4{0.5}",
            .by_default = "the file's, or F81, Poisson or MK+ASC",
            .set = store(options.model)},
           {.name = "--partitions",
            .value = "FILE",
            .help =
                "RAxML's partition file, or NEXUS charsets. Each division gets its own parameters and rate",
            .by_default = "the file's partition",
            .set = store(options.partitions)},
           {.name = "--set",
            .value = "OPTION=VALUE",
            .help = "An option of mcmc, ss, lset, prset or set, such as ngen=100000. It may be repeated",
            .by_default = "the file's, or MrBayes's default",
            .repeats = true,
            .set = append(options.set)},
           {.name = "--precision",
            .value = "PRECISION",
            .help = "mixed has partial likelihoods in single precision and sums in double; double has "
                    "doubles throughout",
            .by_default = "mixed, unless the file has beagleprecision=double",
            .set = store(options.precision, one_of(precisions))}},
      .note = "These flags override the file."};
}

Flag ScriptFlags::seed_flag() {
  return {.name = "--seed",
          .value = "N",
          .help = "Of all random numbers",
          .by_default = "the file's, or drawn and printed",
          .set = store(options.seed, parse_seed)};
}

Flag ScriptFlags::tree_flag(std::string help, std::string by_default) {
  return {.name = "--tree",
          .value = "FILE",
          .help = std::move(help),
          .by_default = std::move(by_default),
          .set = store(options.tree)};
}

phylo::Script ScriptFlags::read(Invocation& invocation) {
  options.cancellation = invocation.cancellation();
  phylo::Script script(file, options);
  invocation.warn(script.notes());
  return script;
}

}  // namespace headrace::cli
