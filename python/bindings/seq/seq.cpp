#include "seq/seq.hpp"

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace headrace::python {

std::optional<seq::Alphabet> alphabet_of(const Keywords& keywords) {
  return keywords.choice<std::optional<seq::Alphabet>>("alphabet", {{"auto", std::nullopt},
                                                                    {"dna", seq::Alphabet::nucleotide},
                                                                    {"rna", seq::Alphabet::nucleotide},
                                                                    {"protein", seq::Alphabet::protein}});
}

seq::Strand strand_of(const Keywords& keywords) {
  return keywords.choice<seq::Strand>("strand",
                                      {{"forward", seq::Strand::forward}, {"both", seq::Strand::both}});
}

seq::ScoringRequest scoring_of(const Keywords& keywords) {
  return {
      .choices = {.preset = keywords.has("preset") ? std::optional(keywords.text("preset")) : std::nullopt,
                  .matrix = keywords.has("matrix") ? std::optional(keywords.path("matrix")) : std::nullopt,
                  .match = keywords.number_if_given("match"),
                  .mismatch = keywords.number_if_given("mismatch"),
                  .gap_open = keywords.number_if_given("gap_open"),
                  .gap_extend = keywords.number_if_given("gap_extend")},
      .alphabet = alphabet_of(keywords)};
}

seq::Adviser adviser_for(const Context& context, Table& table) {
  return {.warn = [&table](std::string_view message) { table.warnings.emplace_back(message); },
          .spell =
              [](std::string_view name, std::string_view value) {
                if (!value.empty()) {
                  return fmt::format("{}='{}'", name, value);
                }
                return fmt::format("{}={}", name, name == "translate" ? "True" : "...");
              },
          .cancellation = context.options().cancellation};
}

void bind_seq(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("align", seq_align, "queries"_a, "targets"_a, "keywords"_a);
  module.def("search", seq_search, "queries"_a, "database"_a, "keywords"_a);
  module.def("find", seq_find, "patterns"_a, "records"_a, "keywords"_a);
  module.def("grep", seq_grep, "patterns"_a, "pattern_files"_a, "files"_a, "keywords"_a);
}

}  // namespace headrace::python
