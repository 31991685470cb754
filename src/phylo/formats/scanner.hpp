// The words, comments and statements of NEXUS, which Newick shares.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/io/input.hpp"

namespace headrace::phylo {

/// A whole file as UTF-8, each line ending with `\n`.
struct Text {
  std::string name;
  std::string content;
  bool ends_within_line = false;  ///< The last of those was not in the file.

  static Text read(io::Input input);
};

struct Token {
  std::string text;
  int line = 0;  ///< 0 for text that is not from a file.
  bool quoted = false;
  bool joined = false;  ///< No blank stands before it.

  bool is(char mark) const { return !quoted && text.size() == 1 && text[0] == mark; }
  bool is_mark() const;
  /// In any letter case. The word must be in lower case.
  bool is(std::string_view word) const;
};

/// `file:line: cause`.
std::string at_line(std::string_view file, int line, std::string_view cause);

/// A word that may be given, and what to do about it.
struct Choice {
  std::string_view name;
  std::function<void()> action;
};

/// The tokens up to a semicolon, which are taken one by one. Each call throws an InputError with the file and
/// line if it does not find what it is for.
class Statement {
 public:
  Statement(std::string file, std::vector<Token> tokens);

  bool done() const { return next_ == tokens_.size(); }
  /// An empty token at the end.
  const Token& peek(std::size_t ahead = 0) const;
  const Token& take();
  bool accept(char mark);
  void expect(char mark);
  void expect_end() const;

  /// `what` completes "expected ...".
  const Token& word(std::string_view what);
  /// All up to the next blank, such as a path.
  std::string unbroken(std::string_view what);
  double number(double least, double most);
  /// It may be written as 1e6.
  std::int64_t whole(std::int64_t least, std::int64_t most);
  bool yes_or_no();
  /// Numbers between parentheses, with commas or blanks between them.
  std::vector<double> numbers(double least, double most);
  /// Passes over a value, with any parentheses after it.
  void skip_value();

  /// The position of the name that the next word is, or is alone in abbreviating. `what` is such as
  /// `command`.
  std::size_t one_of(std::span<const std::string_view> names, std::string_view what);
  std::size_t one_of(std::initializer_list<std::string_view> names, std::string_view what = "value");
  void choose(std::span<const Choice> choices, std::string_view what);

  const std::string& file() const { return file_; }
  /// The cause, with the place of the token taken last.
  std::string located(std::string_view cause) const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  [[noreturn]] void fail_for_want_of(std::string_view what) const;

  std::string file_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  Token end_;
};

/// Reads a text, which must outlive it.
class Scanner {
 public:
  /// With a first line of 0, messages name no line.
  explicit Scanner(const Text& text, int first_line = 1) : text_(&text), line_(first_line) {}

  /// Passes blanks and comments, and returns whether any text is left.
  bool skip_blanks();
  /// The same, but it stops at the end of a line and returns false there.
  bool skip_blanks_in_line();
  void skip_line();

  std::string_view rest() const { return std::string_view(text_->content).substr(position_); }
  /// One that `skip_blanks` has found.
  char take_character() { return text_->content[position_++]; }

  /// Nothing at the end of the text.
  std::optional<Token> next();
  /// The statement that begins with a token that has been read. The last of a text needs no semicolon if
  /// `open_ended`.
  Statement statement(Token first, bool open_ended = false);

  const std::string& file() const { return text_->name; }
  int line() const { return line_; }
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  bool skip(bool past_lines);
  void skip_comment();
  void pass_character();
  std::string quoted_word();

  const Text* text_;
  std::size_t position_ = 0;
  int line_;
};

/// A name as NEXUS and Newick can hold it: with underscores for blanks, or quoted if that is not enough.
std::string as_word(std::string_view name);

}  // namespace headrace::phylo
