// Printable ASCII as pen strokes.
//
// A point is two hexadecimal digits, x then y. The baseline is at y = 3, small letters reach a, and capitals
// d. A space lifts the pen, and a point after ~ is the control point of a quadratic curve.
#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "io/plot/renderers.hpp"

namespace headrace::io {
namespace {

// clang-format off
constexpr auto glyphs = std::to_array<std::pair<char, std::string_view>>({
    {' ', ""}, {'!', "0d06 0304"}, {'"', "0d0a 2d2a"}, {'#', "133d 436d 0666 1a7a"},
    {'$', "6b~5d3d~0d0b~0938~6765~6333~1305 3e31"},
    {'%', "238d 2d~0d0b~0929~494b~4d2d 87~6765~6383~a3a5~a787"}, {'&', "732a~1d3d~6d39~0705~0333~6378"},
    {'\'', "0d0a"}, {'(', "2e~0b08~0421"}, {')', "0e~2b28~2401"}, {'*', "2d28 0c49 094c"},
    {'+', "0868 3b35"}, {',', "141301"}, {'-', "0737"}, {'.', "0304"}, {'/', "024d"},
    {'0', "3d~0d08~0333~6368~6d3d"}, {'1', "1b3d33 1353"}, {'2', "0b~1d3d~6d6a~68360363"},
    {'3', "0c~1d3d~6d6b~6828~6865~6333~1304"}, {'4', "535d0666"}, {'5', "5d1d08~1939~6966~6333~1304"},
    {'6', "5d~0d07~0333~6366~6939~1907"}, {'7', "0d6d23"},
    {'8', "38~090b~0d3d~6d6b~6938~0705~0333~6365~6738"}, {'9', "13~6369~6d3d~0d0a~0737~5769"},
    {':', "0304 090a"}, {';', "141301 191a"}, {'<', "6b0865"}, {'=', "0969 0666"}, {'>', "0b6805"},
    {'?', "0b~0d2d~5d5b~5938~2726 2324"}, {'@', "66~5535~3537~3a6a66~6485~a5a8~ad5d~0d07~0151~7182"},
    {'A', "034d83 1676"}, {'B', "38080d3d~6d6b~6838~7876~734303 0308"}, {'C', "7b~6d4d~0d08~0343~6375"},
    {'D', "030d3d~7d78~733303"}, {'E', "6d0d0363 0858"}, {'F', "6d0d03 0858"},
    {'G', "7b~6d4d~0d08~0343~63747747"}, {'H', "030d 737d 0878"}, {'I', "030d"}, {'J', "4d46~4323~0305"},
    {'K', "030d 6d07 2963"}, {'L', "0d0363"}, {'M', "030d448d83"}, {'N', "030d737d"},
    {'O', "4d~0d08~0343~8388~8d4d"}, {'P', "030d3d~6d6a~673707"}, {'Q', "4d~0d08~0343~8388~8d4d 5582"},
    {'R', "030d3d~6d6a~683808 3863"}, {'S', "6b~5d3d~0d0b~0938~6765~6333~1305"}, {'T', "0d8d 4d43"},
    {'U', "0d07~0333~7377 777d"}, {'V', "0d438d"}, {'W', "0d335c73ad"}, {'X', "037d 0d73"},
    {'Y', "0d488d 4843"}, {'Z', "0d7d0373"}, {'[', "2e0e0121"}, {'\\', "0d42"}, {']', "0e2e2101"},
    {'^', "093d69"}, {'_', "0161"}, {'`', "0d2b"}, {'a', "19~2a3a~5a5853 57~0705~0323~4355"},
    {'b', "030d 08~1a3a~5a57~5333~1305"}, {'c', "59~4a3a~0a06~0333~4354"},
    {'d', "535d 58~4a2a~0a06~0323~4355"}, {'e', "0757~5a3a~0a06~0333~4354"}, {'f', "131b~1d3d 0a3a"},
    {'g', "5a53~5020~1001 58~4a2a~0a06~0323~4355"}, {'h', "030d 08~1a3a~5a5753"}, {'i', "030a 0c0d"},
    {'j', "1a12~1000 1c1d"}, {'k', "030d 4a06 1753"}, {'l', "0d05~0313"},
    {'m', "030a 08~1a2a~4a4843 48~5a6a~8a8883"}, {'n', "030a 08~1a3a~5a5753"},
    {'o', "3a~0a06~0333~6367~6a3a"}, {'p', "000a 08~1a3a~5a57~5333~1305"},
    {'q', "505a 58~4a2a~0a06~0323~4355"}, {'r', "030a 07~1a3a"}, {'s', "59~4a2a~0a08~0727~5655~5323~1304"},
    {'t', "1c15~1333 0a3a"}, {'u', "0a06~0323~4355 535a"}, {'v', "0a336a"}, {'w', "0a234a638a"},
    {'x', "035a 0a53"}, {'y', "0a33 6a21~1000"}, {'z', "0a5a0353"}, {'{', "3e~1e1c19~1808~1816 1613~1131"},
    {'|', "010e"}, {'}', "0e~2e2c29~2838~2826 2623~2101"}, {'~', "07~1938~5769"},
});
// clang-format on

constexpr double units_per_em = 14.5;
constexpr double baseline = 3;
constexpr double letter_spacing = 2.2;

using Stroke = std::vector<Point>;

Point parse_point(std::string_view digits) {
  const auto value = [](char digit) {
    return static_cast<double>(digit <= '9' ? digit - '0' : digit - 'a' + 10);
  };
  return {.x = value(digits[0]), .y = value(digits[1]) - baseline};
}

void extend_by_curve(Stroke& stroke, Point control, Point to) {
  constexpr int segments = 5;
  const Point from = stroke.back();
  for (int segment = 1; segment <= segments; ++segment) {
    const double done = static_cast<double>(segment) / segments;
    const double left = 1 - done;
    stroke.push_back({.x = (left * left * from.x) + (2 * left * done * control.x) + (done * done * to.x),
                      .y = (left * left * from.y) + (2 * left * done * control.y) + (done * done * to.y)});
  }
}

std::vector<Stroke> outline_of(char character) {
  const auto* glyph = std::ranges::find(glyphs, character >= ' ' && character <= '~' ? character : '?',
                                        &std::pair<char, std::string_view>::first);
  std::vector<Stroke> strokes(1);
  for (std::string_view path = glyph->second; !path.empty();) {
    if (path[0] == ' ') {
      strokes.emplace_back();
      path.remove_prefix(1);
    } else if (path[0] == '~') {
      extend_by_curve(strokes.back(), parse_point(path.substr(1)), parse_point(path.substr(3)));
      path.remove_prefix(5);
    } else {
      strokes.back().push_back(parse_point(path));
      path.remove_prefix(2);
    }
  }
  return strokes;
}

// In the font's units, with y rising from the baseline.
struct SetText {
  std::vector<Stroke> strokes;
  double width = 0;
};

SetText typeset(std::string_view text) {
  constexpr double space_width = 2;
  SetText set;
  for (const char character : text) {
    if ((character & 0xC0) == 0x80) {
      continue;  // One question mark stands for all the bytes of a UTF-8 character.
    }
    const double left = set.width + (letter_spacing / 2);
    double right = left + (character == ' ' ? space_width : 0);
    for (Stroke& stroke : outline_of(character)) {
      for (Point& point : stroke) {
        point.x += left;
        right = std::max(right, point.x);
      }
      set.strokes.push_back(std::move(stroke));
    }
    set.width = right + (letter_spacing / 2);
  }
  return set;
}

}  // namespace

std::vector<Polyline> strokes_of(const Label& label) {
  constexpr std::array<double, 3> share_before_anchor{0, 0.5, 1};
  const SetText set = typeset(label.text);
  const double start = set.width * share_before_anchor[static_cast<std::size_t>(label.anchor)];
  const double scale = label.size / units_per_em;
  std::vector<Polyline> lines;
  for (Stroke stroke : set.strokes) {
    for (Point& point : stroke) {
      const double along = (point.x - start) * scale;
      const double above = point.y * scale;
      point = label.upward ? Point{.x = label.position.x - above, .y = label.position.y - along}
                           : Point{.x = label.position.x + along, .y = label.position.y - above};
    }
    lines.push_back({.points = std::move(stroke), .color = label.color, .width = scale});
  }
  return lines;
}

}  // namespace headrace::io
