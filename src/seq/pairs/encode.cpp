// Letters to codes, a vector at a time. It costs no more than the copy that a GPU needs anyway.
#include <algorithm>
#include <cstddef>

#include "seq/letters.hpp"
#include "seq/pairs/scheme.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "seq/pairs/encode.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::seq::pairs::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

bool encode_one_by_one(std::string_view letters, const CodeTable& table, std::uint8_t* codes) {
  unsigned all = 0;
  for (const char letter : letters) {
    *codes = is_residue(letter) ? table[letter == '*' ? 0 : letter & 31] : no_code;
    all |= *codes++;
  }
  return (all & no_code) == 0;
}

bool encode_forwards(std::string_view letters, const CodeTable& table, std::uint8_t* codes) {
#if HWY_TARGET != HWY_SCALAR
  const hn::CappedTag<std::int8_t, 32> tag;
  const std::size_t lanes = Lanes(tag);
  if (letters.size() >= lanes) {
    const auto low_codes = LoadDup128(tag, reinterpret_cast<const std::int8_t*>(table.data()));
    const auto high_codes = LoadDup128(tag, reinterpret_cast<const std::int8_t*>(table.data()) + 16);
    auto all = Zero(tag);
    for (std::size_t next = 0; next < letters.size(); next += lanes) {
      // The last vector overlaps the one before, so that nothing is read past the end.
      const std::size_t at = std::min(next, letters.size() - lanes);
      const auto bytes = LoadU(tag, reinterpret_cast<const std::int8_t*>(letters.data()) + at);
      const auto lower = Or(bytes, Set(tag, 0x20));
      const auto is_letter = And(Gt(lower, Set(tag, 'a' - 1)), Lt(lower, Set(tag, 'z' + 1)));
      const auto slot = IfThenElse(is_letter, And(bytes, Set(tag, 31)),
                                   IfThenZeroElse(Eq(bytes, Set(tag, '*')), Set(tag, 31)));
      const auto found =
          IfThenElse(Gt(slot, Set(tag, 15)), TableLookupBytes(high_codes, And(slot, Set(tag, 15))),
                     TableLookupBytes(low_codes, And(slot, Set(tag, 15))));
      all = Or(all, found);
      StoreU(found, tag, reinterpret_cast<std::int8_t*>(codes) + at);
    }
    return AllFalse(tag, Lt(all, Zero(tag)));
  }
#endif
  return encode_one_by_one(letters, table, codes);
}

bool encode_and_reverse(std::string_view letters, const CodeTable& table, std::uint8_t* codes) {
  const bool known = encode_forwards(letters, table, codes);
  // Here the compiler may use this target's shuffles.
  for (std::size_t left = 0; left < letters.size() / 2; ++left) {
    std::swap(codes[left], codes[letters.size() - 1 - left]);
  }
  return known;
}

}  // namespace
}  // namespace headrace::seq::pairs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::seq::pairs {

HWY_EXPORT(encode_forwards);
HWY_EXPORT(encode_and_reverse);

bool encode(std::string_view letters, const CodeTable& table, std::uint8_t* codes) {
  return HWY_DYNAMIC_DISPATCH(encode_forwards)(letters, table, codes);
}

bool encode_backwards(std::string_view letters, const CodeTable& table, std::uint8_t* codes) {
  return HWY_DYNAMIC_DISPATCH(encode_and_reverse)(letters, table, codes);
}

}  // namespace headrace::seq::pairs
#endif
