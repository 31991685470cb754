#include "phylo/formats/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/nearest.hpp"
#include "headrace/io/text.hpp"

namespace headrace::phylo {
namespace {

/// NEXUS has more, but hyphens and the like are common in names and paths that nobody has quoted.
bool is_mark(char character) {
  return std::string_view(";=(),:{}").find(character) != std::string_view::npos;
}

}  // namespace

Text Text::read(io::Input input) {
  Text text{.name = input.name()};
  input.decode_text();
  std::string piece(std::size_t{1} << 16, ' ');
  char last = '\n';
  while (const std::size_t count = input.read(piece)) {
    for (const char character : std::string_view(piece).substr(0, count)) {
      if (character != '\n' || last != '\r') {
        text.content += character == '\r' ? '\n' : character;
      }
      last = character;
    }
  }
  text.ends_within_line = last != '\n' && last != '\r';
  text.content += text.ends_within_line ? "\n" : "";
  return text;
}

bool Token::is_mark() const {
  return !quoted && text.size() == 1 && phylo::is_mark(text[0]);
}

bool Token::is(std::string_view word) const {
  return text.size() == word.size() && io::lower_case(text) == word;
}

std::string at_line(std::string_view file, int line, std::string_view cause) {
  return line > 0 ? fmt::format("{}:{}: {}", file, line, cause) : fmt::format("{}: {}", file, cause);
}

Statement::Statement(std::string file, std::vector<Token> tokens)
    : file_(std::move(file)), tokens_(std::move(tokens)) {
  end_.line = tokens_.empty() ? 0 : tokens_.back().line;
}

const Token& Statement::peek(std::size_t ahead) const {
  return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : end_;
}

const Token& Statement::take() {
  if (done()) {
    fail_for_want_of("more");
  }
  return tokens_[next_++];
}

bool Statement::accept(char mark) {
  const bool found = peek().is(mark);
  next_ += found ? 1 : 0;
  return found;
}

void Statement::expect(char mark) {
  if (!accept(mark)) {
    fail_for_want_of(fmt::format("'{}'", mark));
  }
}

void Statement::expect_end() const {
  if (!done()) {
    fail_for_want_of("';'");
  }
}

const Token& Statement::word(std::string_view what) {
  if (done() || peek().is_mark()) {
    fail_for_want_of(what);
  }
  return take();
}

std::string Statement::unbroken(std::string_view what) {
  std::string text = word(what).text;
  while (peek().joined) {
    text += take().text;
  }
  return text;
}

double Statement::number(double least, double most) {
  const std::optional<double> value = io::to_number(peek().text);
  if (!value || std::isnan(*value)) {
    fail_for_want_of("a number");
  }
  if (*value < least || *value > most) {
    fail_for_want_of(fmt::format("a number from {:g} to {:g}", least, most));
  }
  take();
  return *value;
}

std::int64_t Statement::whole(std::int64_t least, std::int64_t most) {
  std::optional<std::int64_t> value = io::to_number<std::int64_t>(peek().text);
  const std::optional<double> real = io::to_number(peek().text);
  if (!value && real && std::abs(*real) < 0x1p53 && *real == std::floor(*real)) {
    value = static_cast<std::int64_t>(*real);
  }
  if (!value || *value < least || *value > most) {
    fail_for_want_of(fmt::format("a whole number from {} to {}", least, most));
  }
  take();
  return *value;
}

bool Statement::yes_or_no() {
  return one_of({"no", "yes"}) == 1;
}

std::vector<double> Statement::numbers(double least, double most) {
  expect('(');
  std::vector<double> values;
  do {
    values.push_back(number(least, most));
    accept(',');
  } while (!accept(')'));
  return values;
}

void Statement::skip_value() {
  if (!peek().is('(')) {
    word("a value");
  }
  if (accept(':')) {
    word("a value");
  }
  if (accept('(')) {
    while (!take().is(')')) {
    }
  }
}

std::size_t Statement::one_of(std::span<const std::string_view> names, std::string_view what) {
  const std::string& given = word(fmt::format("the name of the {}", what)).text;
  const std::string lowered = io::lower_case(given);
  if (const auto same = std::ranges::find(names, lowered); same != names.end()) {
    return same - names.begin();
  }
  std::vector<std::string> longer;
  for (const std::string_view name : names) {
    if (name.starts_with(lowered)) {
      longer.emplace_back(name);
    }
  }
  if (longer.size() == 1) {
    return std::ranges::find(names, longer.front()) - names.begin();
  }
  if (!longer.empty()) {
    fail(fmt::format("the {} {} is ambiguous{}", what, io::quote(given), io::did_you_mean(longer)));
  }
  const std::string guess = io::did_you_mean(io::nearest(given, {names.begin(), names.end()}));
  constexpr std::size_t most_to_list = 14;
  fail(fmt::format("unknown {} {}{}", what, io::quote(given),
                   guess.empty() && names.size() <= most_to_list
                       ? fmt::format("; expected one of {}", fmt::join(names, ", "))
                       : guess));
}

std::size_t Statement::one_of(std::initializer_list<std::string_view> names, std::string_view what) {
  return one_of(std::span(names), what);
}

void Statement::choose(std::span<const Choice> choices, std::string_view what) {
  std::vector<std::string_view> names(choices.size());
  std::ranges::transform(choices, names.begin(), &Choice::name);
  choices[one_of(names, what)].action();
}

std::string Statement::located(std::string_view cause) const {
  return at_line(file_, next_ == 0 ? peek().line : tokens_[next_ - 1].line, cause);
}

void Statement::fail(std::string_view cause) const {
  throw InputError(located(cause));
}

void Statement::fail_for_want_of(std::string_view what) const {
  const bool after_option = next_ > 1 && tokens_[next_ - 1].is('=');
  const std::string after = next_ == 0 ? ""
                                       : " after " + io::quote(after_option ? tokens_[next_ - 2].text + "="
                                                                            : tokens_[next_ - 1].text);
  throw InputError(at_line(file_, peek().line,
                           fmt::format("expected {}{}, but found {}", what, after,
                                       done() ? "the end of the statement" : io::quote(peek().text))));
}

void Scanner::pass_character() {
  line_ += take_character() == '\n' && line_ > 0 ? 1 : 0;
}

void Scanner::skip_comment() {
  const int opened = line_;
  std::int64_t depth = 0;
  do {
    if (rest().empty()) {
      throw InputError(at_line(file(), opened, "the comment that opens here is never closed"));
    }
    depth += (rest().front() == '[' ? 1 : 0) - (rest().front() == ']' ? 1 : 0);
    pass_character();
  } while (depth > 0);
}

bool Scanner::skip(bool past_lines) {
  constexpr std::string_view hard_space = "\xc2\xa0";
  for (std::string_view left = rest(); !left.empty(); left = rest()) {
    if (left.front() == '[') {
      skip_comment();
    } else if (left.front() == '\n' && !past_lines) {
      return false;
    } else if (io::is_blank(left.front())) {
      pass_character();
    } else if (left.starts_with(hard_space)) {
      position_ += hard_space.size();
    } else {
      return true;
    }
  }
  return false;
}

bool Scanner::skip_blanks() {
  return skip(true);
}

bool Scanner::skip_blanks_in_line() {
  return skip(false);
}

void Scanner::skip_line() {
  position_ += std::min(rest().find('\n'), rest().size());
}

std::string Scanner::quoted_word() {
  const int opened = line_;
  const char quote = take_character();
  std::string word;
  while (true) {
    if (rest().empty()) {
      throw InputError(at_line(file(), opened, "the quotation that opens here is never closed"));
    }
    const char character = rest().front();
    pass_character();
    if (character == quote) {
      if (!rest().starts_with(quote)) {
        return word;
      }
      pass_character();
    }
    word += character;
  }
}

std::optional<Token> Scanner::next() {
  const std::size_t before = position_;
  if (!skip_blanks()) {
    return std::nullopt;
  }
  Token token{.line = line_, .joined = position_ == before && before > 0};
  const std::string_view left = rest();
  if (left.front() == '\'' || left.front() == '"') {
    token.quoted = true;
    token.text = quoted_word();
    return token;
  }
  std::size_t length = 1;
  while (!is_mark(left.front()) && length < left.size() && !io::is_blank(left[length]) &&
         !is_mark(left[length]) && left[length] != '[') {
    ++length;
  }
  token.text = left.substr(0, length);
  position_ += length;
  return token;
}

Statement Scanner::statement(Token first, bool open_ended) {
  std::vector<Token> tokens;
  std::optional<Token> token = std::move(first);
  for (; token && !token->is(';'); token = next()) {
    tokens.push_back(std::move(*token));
  }
  if (!token && !open_ended) {
    throw InputError(at_line(file(), tokens.front().line,
                             fmt::format("the file ends within the statement that begins with {}: it is cut "
                                         "off, or lacks a semicolon",
                                         io::quote(tokens.front().text))));
  }
  return {file(), std::move(tokens)};
}

void Scanner::fail(std::string_view cause) const {
  throw InputError(at_line(file(), line_, cause));
}

std::string as_word(std::string_view name) {
  std::string word(name);
  const bool is_plain = word.find_first_of("()[]{},;:='\"\\") == std::string::npos;
  std::ranges::replace_if(word, io::is_blank, is_plain ? '_' : ' ');
  if (is_plain) {
    return word;
  }
  std::string quoted = "'";
  for (const char character : word) {
    quoted.append(character == '\'' ? 2 : 1, character);
  }
  return quoted + "'";
}

}  // namespace headrace::phylo
