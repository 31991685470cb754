#pragma once

#include <cstdint>
#include <span>

#include "phylo/likelihood/engine.hpp"

namespace headrace::phylo {

/// The most lanes that a vector has. Rows of patterns and of codes are padded to twice as many.
inline constexpr int most_lanes = 16;

/// The patterns that go through all steps together. A message of one category then has 10 kB in floats, so a
/// step finds the last one's result in the nearest cache.
constexpr int block_patterns(int width) {
  return width == 4 ? 512 : (width == 8 ? 256 : 128);
}

/// A part's data, which all chains share. Padding has the code 0 and no weight.
template <class Real>
struct CpuPart {
  int width;
  int categories;
  int taxa;
  int patterns;    ///< With the padding.
  int code_count;  ///< The same.
  bool unobservable;
  const std::uint8_t* codes;          ///< By taxon and pattern.
  const std::uint8_t* highest_codes;  ///< By block and taxon.
  const Real* code_states;            ///< By state and code: 1 if the code allows it, else 0.
  const double* weights;
  const StateSet* constant_states;

  /// For one category: a matrix by rows, or for a tip its message by state and code.
  int table_size() const { return width * (code_count > width ? code_count : 2 * most_lanes); }
  int blocks() const { return (patterns + block_patterns(width) - 1) / block_patterns(width); }
  std::int64_t message_size() const { return std::int64_t{patterns} * categories * (width + 1); }
};

template <class Real>
struct CpuTask {
  const CpuPart<Real>* part;
  const double* model;
  int parity;
  Real* tables;
  Real* messages;
};

template <class Real>
struct CpuKernels {
  void (*make_tables)(const CpuTask<Real>& task, std::span<const Branch> branches);
  /// Returns the block's share of the result. `stack` has room for `stack_slots` blocks of one category.
  double (*walk)(const CpuTask<Real>& task, std::span<const Step> steps, int block, Real* stack);
};

/// For the best vector target.
template <class Real>
CpuKernels<Real> cpu_kernels(int width);

}  // namespace headrace::phylo
