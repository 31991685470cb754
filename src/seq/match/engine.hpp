// What `find` and `grep` ask of a way of matching: every place where a pattern ends in a text.
//
// A text is bytes, in which `\n` parts records or lines. No occurrence includes one.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"

namespace headrace::seq::match {

/// When a letter of a pattern equals a byte of the text.
enum class LetterRule : std::uint8_t {
  exact,
  ignore_case,  ///< In ASCII.
  /// Case is ignored and U is T. A pattern's IUPAC letter matches the bases that it stands for. A byte of the
  /// text that is not a base is matched by a pattern's N alone.
  nucleotide,
};

struct Occurrence {
  std::int32_t end = 0;  ///< One past its last byte, in the loaded text.
  std::int32_t pattern = 0;
  std::int32_t distance = 0;  ///< The least of any stretch that ends there.

  auto operator<=>(const Occurrence&) const = default;
};

/// One worker's use of an engine: its buffers, and on a GPU its copy of the tables.
class Scanner {
 public:
  Scanner() = default;
  Scanner(const Scanner&) = delete;
  Scanner& operator=(const Scanner&) = delete;
  virtual ~Scanner() = default;

  /// Takes a text of under 2 GiB, which must stay valid until the next call. A GPU gets a copy.
  virtual void load(std::string_view text) = 0;

  /// Replaces `found` with the occurrences whose last byte is in [first, last) of the text, in order. If
  /// there are more than `most` it returns false, and the caller asks for less. Heeds the worker's
  /// cancellation.
  virtual bool scan(std::int64_t first, std::int64_t last, std::int64_t most,
                    std::vector<Occurrence>& found) = 0;
};

/// The tables for a set of patterns. It does not change, so that all workers share one.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// The most bytes that an occurrence spans. A piece of a text needs that many, less one, before `first`.
  virtual std::int64_t reach() const = 0;
  virtual Cost cost_per_byte() const = 0;
  /// On the worker's device. The engine and the worker must outlive it.
  virtual std::unique_ptr<Scanner> make_scanner(Context& worker) const = 0;
};

enum class Metric : std::uint8_t { edit, hamming };

/// `myers` runs every pattern over all the text, and `filter` looks up seeds wherever a pattern has any.
enum class ApproximateMethod : std::uint8_t { fastest, myers, filter };

/// Within `errors` of the patterns, each of which is longer than that.
std::unique_ptr<Engine> make_approximate_engine(const std::vector<std::string>& patterns, LetterRule rule,
                                                Metric metric, int errors,
                                                ApproximateMethod method = ApproximateMethod::fastest);

enum class ExactMethod : std::uint8_t { fastest, wu_manber, filter };

/// For up to millions of patterns, none empty. Equal patterns are each reported. Under the nucleotide rule
/// they hold only A, C, G, T and U.
std::unique_ptr<Engine> make_exact_engine(const std::vector<std::string>& patterns, LetterRule rule,
                                          ExactMethod method);

}  // namespace headrace::seq::match
