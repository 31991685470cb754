#include "seq/align/random_cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace headrace::seq::test {

std::string RandomCases::letters(int length, std::string_view alphabet) {
  std::string result(length, ' ');
  std::ranges::generate(result, [&] { return alphabet[engine_() % alphabet.size()]; });
  return result;
}

std::string RandomCases::repeats(int length, std::string_view alphabet) {
  std::string result;
  while (std::ssize(result) < length) {
    const std::string unit = letters(between(1, 7), alphabet);
    for (int copies = between(1, length / 4 + 1); copies > 0; --copies) {
      result += unit;
    }
  }
  return result.substr(0, length);
}

std::string RandomCases::mutated(std::string_view original, int spacing, std::string_view alphabet) {
  const int longest_gap = std::min(static_cast<int>(original.size()) / 3, 40 * spacing) + 1;
  std::string result;
  for (std::size_t at = 0; at < original.size(); ++at) {
    const int edit = one_in(spacing) ? between(1, 4) : 0;
    const int gap = edit >= 3 ? between(1, one_in(16) ? longest_gap : 3) : 0;
    if (edit == 3) {
      at += gap - 1;
    } else if (edit == 4) {
      result += letters(gap, alphabet) + original[at];
    } else {
      result += edit == 0 ? original[at] : letters(1, alphabet)[0];
    }
  }
  return result;
}

int RandomCases::any_length(int longest) {
  if (one_in(4)) {
    const int boundary = one_of({1, 16, 32, 64, 128, 256, 512, 1024, 2048});
    return std::min(boundary + between(-1, 1), longest);
  }
  return between(longest / 8, longest);
}

Scoring RandomCases::any_scoring(Alphabet alphabet) {
  if (one_in(6)) {
    return Scoring::preset(one_in(2) ? "emboss" : "edit", alphabet);
  }
  if (alphabet == Alphabet::protein) {
    return {SubstitutionMatrix::named(one_in(2) ? "BLOSUM62" : "PAM30"), between(0, 14), between(0, 3)};
  }
  // The larger ones lie around the limits of 16-bit lanes, and at those of a scoring.
  const int most = one_of({3, 3, 5, 5, 8, 15, 30, 100, 5000, max_score_magnitude});
  const auto figure = [&] { return one_in(8) ? one_of({0, most}) : between(1, most); };
  return {SubstitutionMatrix::uniform(figure(), figure(), alphabet), one_in(5) ? 0 : figure(), figure()};
}

AlignOptions RandomCases::any_mode() {
  AlignOptions options;
  options.mode = one_in(3) ? Mode::local : static_cast<Mode>(one_of({1, 1, 1, 1, 2, 3}));
  if (options.mode == Mode::global && one_in(2)) {
    options.free_ends = {one_in(2), one_in(2), one_in(2), one_in(2)};
  }
  return options;
}

RandomCases::Case RandomCases::any_case(int longest) {
  const bool protein = one_in(6);
  const std::string_view dna =
      one_in(4) ? "ACGTacguNR" : std::string_view("ACGT").substr(one_of({0, 0, 0, 2, 3}));
  const std::string_view alphabet = protein ? "ARNDCQEGHILKMFPSTWYVBZX*" : dna;
  const auto fresh = [&](int length) {
    return one_in(3) ? repeats(length, alphabet) : letters(length, alphabet);
  };
  const auto flank = [&] { return one_in(3) ? fresh(between(0, longest / 2)) : std::string(); };

  Case made{.query = fresh(any_length(longest)), .target = {}, .options = any_mode()};
  if (one_in(5)) {
    made.target = fresh(any_length(longest));
  } else {
    made.target = flank();
    made.target += mutated(made.query, one_of({3, 10, 40, 400}), alphabet);
    made.target += flank();
    made.query.insert(one_in(2) ? 0 : made.query.size(), flank());
  }
  if (one_in(2)) {
    std::swap(made.query, made.target);
  }
  made.options.scoring = any_scoring(protein ? Alphabet::protein : Alphabet::nucleotide);
  made.options.prune = !one_in(4);
  made.options.score_only = one_in(10);
  if (!protein && one_in(8)) {
    made.options.strand = Strand::both;
    made.query = one_in(2) ? reverse_complement(made.query) : made.query;
  }
  return made;
}

pairwise::Tuning RandomCases::any_tuning() {
  if (one_in(8)) {
    return {};
  }
  return {.wide_lanes = one_in(5),
          .cpu_strip_rows = one_of({32, 32, 64, 96, 256, 2048}),
          .cpu_tile_columns = one_of({1, 7, 32, 256}),
          .gpu_lane_rows = one_of({8, 8, 16}),
          .gpu_warps = one_of({0, 1, 2, 9}),
          .gpu_panels = one_of({0, 2, 5, 40}),
          .least_block_step = one_of({1, 300, 16384}),
          .saved_rows = one_of({1, 2, 5, 512}),
          .leaf_rows = one_of({32, 64, 512}),
          .leaf_columns = one_of({5, 64, 4096}),
          .prune_from_cells = 0,
          .cpu_first_band = one_of({1, 16}),
          .gpu_first_band = one_of({16, 65536})};
}

std::string describe(const AlignOptions& options) {
  const FreeEnds& free = options.free_ends;
  return fmt::format("mode {}, free ends {:d}{:d}{:d}{:d}, {}{}", static_cast<int>(options.mode),
                     free.query_start, free.query_end, free.target_start, free.target_end,
                     options.scoring ? to_string(*options.scoring) : "default scoring",
                     options.prune ? "" : ", no pruning");
}

}  // namespace headrace::seq::test
