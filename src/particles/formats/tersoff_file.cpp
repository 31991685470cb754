#include <set>

#include "headrace/core/error.hpp"
#include "particles/formats/formats.hpp"
#include "particles/formats/words.hpp"

namespace headrace::particles {
namespace {

/// Words, whatever lines they are on.
class WordStream {
 public:
  explicit WordStream(io::LineReader& lines) : words_(lines) {}

  bool has_more() { return place_ < words_.size() || (place_ = 0, words_.next()); }
  bool ends_line() const { return place_ == words_.size(); }
  const WordLines& line() const { return words_; }

  std::string word() {
    const std::size_t place = take();
    return std::string(words_[place]);
  }
  double number() { return words_.number(take()); }

 private:
  std::size_t take() {
    if (!has_more()) {
      words_.fail("the file is cut off in an entry");
    }
    return place_++;
  }

  WordLines words_;
  std::size_t place_ = 0;
};

/// The rules of Tersoff's paper of 1989 make the pairs of the elements' own values.
void read_gpumd(WordStream& stream, TersoffFile& file) {
  struct Element {
    std::string name;
    double repulsion, attraction, lambda1, lambda2, beta, n, c, d, h, inner, outer;
  };
  const std::string count = stream.word();
  if (count != "1" && count != "2") {
    stream.line().fail("tersoff_1989 has one element or two");
  }
  std::vector<Element> elements(count == "1" ? 1 : 2);
  std::ranges::for_each(elements, [&](Element& element) { element.name = stream.word(); });
  for (Element& element : elements) {
    auto& [name, repulsion, attraction, lambda1, lambda2, beta, n, c, d, h, inner, outer] = element;
    for (double* const value :
         {&repulsion, &attraction, &lambda1, &lambda2, &beta, &n, &c, &d, &h, &inner, &outer}) {
      *value = stream.number();
    }
  }
  const double chi = elements.size() == 2 ? stream.number() : 1;
  for (const Element& own : elements) {
    for (const Element& bound : elements) {
      for (const Element& third : elements) {
        const double inner = std::sqrt(own.inner * third.inner);
        const double outer = std::sqrt(own.outer * third.outer);
        file.entries[{own.name, bound.name, third.name}] = {
            3,
            1,
            0,
            own.c,
            own.d,
            own.h,
            own.n,
            own.beta,
            (own.lambda2 + bound.lambda2) / 2,
            (&own == &bound ? 1 : chi) * std::sqrt(own.attraction * bound.attraction),
            (inner + outer) / 2,
            (outer - inner) / 2,
            (own.lambda1 + bound.lambda1) / 2,
            std::sqrt(own.repulsion * bound.repulsion)};
      }
    }
  }
  if (stream.has_more()) {
    stream.line().fail("there is more than tersoff_1989 has");
  }
}

}  // namespace

std::vector<std::string> TersoffFile::elements() const {
  std::set<std::string> names;
  for (const auto& [triple, entry] : entries) {
    names.insert(triple[0]);
  }
  return {names.begin(), names.end()};
}

TersoffFile read_tersoff(io::Input input) {
  TersoffFile file{input.name()};
  if (const std::string start = input.peek(256);
      start.substr(0, start.find('\n')).find("UNITS: real") != std::string::npos) {
    throw InputError(fmt::format("{} is in LAMMPS's real units, and must be in metal", file.name));
  }
  io::LineReader lines(std::move(input));
  WordStream stream(lines);
  while (stream.has_more()) {
    const std::string first = stream.word();
    if (first == "tersoff_1989") {
      read_gpumd(stream, file);
      break;
    }
    const std::array<std::string, 3> triple{first, stream.word(), stream.word()};
    if (std::ranges::any_of(triple,
                            [](const std::string& name) { return io::to_number(name).has_value(); })) {
      lines.fail(
          "an entry begins with three elements and has 14 numbers; Tersoff's variants (mod, zbl) are not "
          "supported");
    }
    Tersoff::Entry entry{};
    std::apply([&](auto&... values) { ((values = stream.number()), ...); }, entry.fields());
    if (!stream.ends_line()) {
      lines.fail("the entry has more than 14 numbers; Tersoff's variants (mod, zbl) are not supported");
    }
    if (!file.entries.emplace(triple, entry).second) {
      lines.fail(fmt::format("there is a second entry for {} {} {}", triple[0], triple[1], triple[2]));
    }
  }
  if (file.entries.empty()) {
    throw InputError(fmt::format("{} has no entries", file.name));
  }
  return file;
}

}  // namespace headrace::particles
