// NEXUS with its commands and trees, FASTA and PHYLIP. What is accepted must also take a few generations.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "headrace/core/error.hpp"
#include "headrace/io/text.hpp"
#include "headrace/phylo/check.hpp"
#include "phylo/mcmc/team.hpp"
#include "phylo/scripts.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace phylo = headrace::phylo;
  static headrace::Context context({.device = headrace::Device::cpu(), .threads = 1});
  const std::string bytes(data, data + size);
  // `execute` would open other files. For Zstandard see tests/io/text_fuzzer.cpp.
  if (headrace::io::lower_case(bytes).find("exe") != std::string::npos ||
      bytes.find("\xB5/\xFD") != std::string::npos) {
    return -1;
  }
  try {
    const phylo::Script script = headrace::test::script_of(bytes);
    if (phylo::check(context, script).analyses > 0) {
      phylo::Analysis analysis = headrace::test::first_analysis(script);
      analysis.sampling.chains = 1;
      analysis.sampling.perturbations = std::min(analysis.sampling.perturbations, 10);
      const phylo::Sampler sampler(analysis, {}, phylo::moves_for(analysis));
      phylo::Team(sampler, context, context.cpu(), 0, std::vector{sampler.first_record(0)}).advance(0, 10);
    }
  } catch (const headrace::InputError&) {
    return 0;
  }
  return 0;
}
