// Approximate matching by the book, and random cases for it.
#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "seq/match/engine.hpp"

namespace headrace::test {

/// Whether a letter of a pattern matches a byte of the text.
bool reference_matches(seq::match::LetterRule rule, char letter, char byte);

/// For each end from 0 to the text's size, the least distance of a stretch without `\n` that ends there.
/// Where there is none it is at least the pattern's length.
std::vector<int> reference_distances(std::string_view pattern, std::string_view text,
                                     seq::match::LetterRule rule, seq::match::Metric metric);

/// The length of the longest end of `text` that has that edit distance from the pattern, or -1.
int reference_stretch(std::string_view pattern, std::string_view text, seq::match::LetterRule rule,
                      int distance);

std::string random_letters(std::mt19937& random, std::size_t length, std::string_view alphabet);

/// Writes over a random place of the text a copy of the pattern with so many random errors.
void plant(std::mt19937& random, std::string pattern, int errors, seq::match::Metric metric,
           std::string& text);

}  // namespace headrace::test
