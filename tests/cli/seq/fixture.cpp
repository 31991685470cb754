#include "cli/seq/fixture.hpp"

#include <fmt/core.h>

#include <random>

namespace headrace::test {

std::string random_bases(std::size_t length, unsigned seed) {
  constexpr std::string_view bases = "ACGT";
  std::mt19937 random(seed);
  std::string letters(length, 'N');
  for (char& letter : letters) {
    letter = bases[random() % bases.size()];
  }
  return letters;
}

AlignTest::AlignTest() {
  write_pair("GATCGCTGCAAAAAGTCCGATGC", "GATCGCTGCAAAGTCCGATGC");
}

Finished AlignTest::align(std::string_view line) const {
  return run(fmt::format("headrace seq align {}", line));
}

std::string AlignTest::align_output(std::string_view line) const {
  return output_of(fmt::format("headrace seq align {}", line));
}

Json AlignTest::align_json(std::string_view line) const {
  return Json(align_output(fmt::format("--json {}", line)));
}

void AlignTest::write_pair(std::string_view query, std::string_view target) const {
  write("query.fa", fmt::format(">q\n{}\n", query));
  write("target.fa", fmt::format(">t\n{}\n", target));
}

void AlignTest::copy_mitochondria() const {
  write("query.fa", read_file(source_path("examples/seq/mt_human.fa")));
  write("target.fa", read_file(source_path("examples/seq/mt_orang.fa")));
}

void AlignTest::write_records(const std::string& name, unsigned count, std::size_t length) const {
  std::string text;
  for (unsigned record = 0; record < count; ++record) {
    text += fmt::format(">r{}\n{}\n", record, random_bases(length, (count * 1000) + record));
  }
  write(name, text);
}

}  // namespace headrace::test
