#include "seq/letter_set.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "seq/letter_set.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::seq::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A length up to which all of the text is in the set. It is within a vector of the first character that is
/// not.
std::size_t span_in_vectors([[maybe_unused]] const LetterSet::Rows& rows,
                            [[maybe_unused]] std::string_view text) {
  std::size_t done = 0;
#if HWY_TARGET != HWY_SCALAR
  alignas(16) static constexpr LetterSet::Rows bit_of_high_half{1, 2, 4, 8, 16, 32, 64, 128};
  const hn::ScalableTag<std::uint8_t> tag;
  const std::size_t lanes = hn::Lanes(tag);
  const auto row_table = hn::LoadDup128(tag, rows.data());
  const auto bit_table = hn::LoadDup128(tag, bit_of_high_half.data());
  while (done < text.size() && lanes <= text.size()) {
    const std::size_t at = HWY_MIN(done, text.size() - lanes);
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text.data()) + at);
    const auto row = hn::TableLookupBytes(row_table, hn::And(bytes, hn::Set(tag, 15)));
    const auto bit = hn::TableLookupBytes(bit_table, hn::ShiftRight<4>(bytes));
    if (!hn::AllFalse(tag, hn::Eq(hn::And(row, bit), hn::Zero(tag)))) {
      break;
    }
    done = at + lanes;
  }
#endif
  return done;
}

}  // namespace
}  // namespace headrace::seq::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::seq {

HWY_EXPORT(span_in_vectors);

std::size_t LetterSet::span(std::string_view text) const {
  const auto has = [this](unsigned char byte) { return (rows_[byte % 16] >> (byte / 16) & 1) != 0; };
  std::size_t length = HWY_DYNAMIC_DISPATCH(span_in_vectors)(rows_, text);
  while (length < text.size() && has(static_cast<unsigned char>(text[length]))) {
    ++length;
  }
  return length;
}

}  // namespace headrace::seq
#endif
