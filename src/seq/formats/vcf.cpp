// Each target is a contig and each query a haploid sample. All is held back until the end, to be sorted.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/core/version.hpp"
#include "seq/formats/legal_names.hpp"
#include "seq/formats/variants.hpp"
#include "seq/formats/writers.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

// What one alignment says about one query on one target.
struct Calls {
  std::size_t query = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::vector<Variant> variants;

  // The reference allele is called only where the query is aligned and has no other variant in the way.
  char genotype(const Variant& variant) const {
    const auto next = std::ranges::upper_bound(variants, variant.position, {}, &Variant::end);
    if (next != variants.end() && next->position < variant.end()) {
      return *next == variant ? '1' : '.';
    }
    return begin <= variant.position && variant.end() <= end ? '0' : '.';
  }
};

bool has_ambiguity_codes(std::string_view letters, std::int64_t begin, std::int64_t end) {
  return std::any_of(letters.begin() + begin, letters.begin() + end,
                     [](char letter) { return vcf_base(letter) == 'N' && upper_case(letter) != 'N'; });
}

class VcfWriter : public AlignmentWriter {
 public:
  VcfWriter(io::Output& output, const WriterOptions& options)
      : output_(&output),
        queries_(options.queries),
        targets_(options.targets),
        calls_(options.targets.size()) {}

  void write(std::size_t query_index, std::size_t target_index, const Alignment& alignment) override {
    const Record& query = queries_[query_index];
    const Record& target = targets_[target_index];
    std::vector<Variant> variants = find_variants(query, target, alignment);
    if (!variants.empty() && (variants[0].reference.empty() || variants[0].alternative.empty())) {
      ++unwritable_;
      return;
    }
    ambiguous_ = ambiguous_ ||
                 has_ambiguity_codes(query.letters, alignment.query_begin, alignment.query_end) ||
                 has_ambiguity_codes(target.letters, alignment.target_begin, alignment.target_end);
    calls_[target_index].push_back({.query = query_index,
                                    .begin = alignment.target_begin,
                                    .end = alignment.target_end,
                                    .variants = std::move(variants)});
  }

  std::vector<std::string> finish() override {
    std::vector<std::string> notes;
    const std::vector<std::string> contigs = legal_names(targets_, NameRole::target, notes);
    write_header(contigs, legal_names(queries_, NameRole::query, notes));
    for (std::size_t target = 0; target < targets_.size(); ++target) {
      write_contig(contigs[target], calls_[target]);
    }
    if (ambiguous_) {
      notes.emplace_back("VCF has no ambiguity codes, so they are compared and written as N");
    }
    if (unwritable_ > 0) {
      notes.push_back(
          fmt::format("VCF cannot show the loss or gain of a whole sequence: left out {} alignment{} with an "
                      "empty record",
                      unwritable_, unwritable_ == 1 ? "" : "s"));
    }
    return notes;
  }

 private:
  void write_header(const std::vector<std::string>& contigs, const std::vector<std::string>& samples) {
    output_->write(fmt::format("##fileformat=VCFv4.2\n##source=headrace {}\n", version()));
    for (std::size_t target = 0; target < targets_.size(); ++target) {
      output_->write(fmt::format("##contig=<ID={},length={}>\n", contigs[target], targets_[target].length()));
    }
    output_->write("##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">\n");
    output_->write("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT");
    for (const std::string& sample : samples) {
      output_->write("\t" + sample);
    }
    output_->write("\n");
  }

  void write_contig(std::string_view contig, const std::vector<Calls>& all_calls) {
    std::vector<Variant> variants;
    for (const Calls& calls : all_calls) {
      variants.insert(variants.end(), calls.variants.begin(), calls.variants.end());
    }
    std::ranges::sort(variants);
    variants.erase(std::ranges::unique(variants).begin(), variants.end());
    for (const Variant& variant : variants) {
      output_->write(fmt::format("{}\t{}\t.\t{}\t{}\t.\tPASS\t.\tGT{}\n", contig, variant.position + 1,
                                 variant.reference, variant.alternative, genotypes(variant, all_calls)));
    }
  }

  std::string genotypes(const Variant& variant, const std::vector<Calls>& all_calls) const {
    std::string fields;
    for (std::size_t query = 0; query < queries_.size(); ++query) {
      fields += "\t.";
    }
    for (const Calls& calls : all_calls) {
      fields[(2 * calls.query) + 1] = calls.genotype(variant);
    }
    return fields;
  }

  io::Output* output_;
  std::span<const Record> queries_;
  std::span<const Record> targets_;
  std::vector<std::vector<Calls>> calls_;  // By target.
  std::size_t unwritable_ = 0;
  bool ambiguous_ = false;
};

}  // namespace

std::unique_ptr<AlignmentWriter> make_vcf_writer(io::Output& output, const WriterOptions& options) {
  if (options.scoring.matrix.alphabet() == Alphabet::protein) {
    throw InputError("VCF is for nucleotides, not proteins; use the paf, pair or fasta format");
  }
  return std::make_unique<VcfWriter>(output, options);
}

}  // namespace headrace::seq
