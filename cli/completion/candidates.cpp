#include "completion/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "frame/common_flags.hpp"
#include "frame/parser.hpp"

namespace headrace::cli {
namespace {

struct Candidate {
  std::string word;
  std::string description{};
};

struct Offer {
  std::string_view typed;  // The end of the last word, for which the candidates stand.
  std::vector<Candidate> candidates{};
  bool files = false;
};

std::string first_sentence(std::string_view text) {
  text = text.substr(0, std::min(text.find('\n'), text.find(". ")));
  return std::string(text.substr(0, text.find_last_not_of(".:") + 1));
}

// A help text may give a choice a line of its own, as `name: meaning`.
std::string meaning_of(const std::string& choice, const std::string& help) {
  const std::string lead = choice + ": ";
  const std::size_t start = ('\n' + help).find('\n' + lead);
  return start == std::string::npos ? "" : first_sentence(help.substr(start + lead.size()));
}

std::string summary_of(const Flag& flag) {
  const std::vector<std::string>& choices = flag.set.choices();
  const bool only_explains_choices = std::ranges::any_of(
      choices, [&](const std::string& choice) { return flag.help.starts_with(choice + ": "); });
  return only_explains_choices ? fmt::format("One of {}", fmt::join(choices, ", "))
                               : first_sentence(flag.help);
}

Offer offer_flags(const Usage& usage, std::string_view typed) {
  Offer offer{.typed = typed};
  for (const FlagGroup& group : usage.groups) {
    for (const Flag& flag : group.flags) {
      if (usage.find(flag.name) == &flag) {
        offer.candidates.push_back({flag.name, summary_of(flag)});
      }
      // Short forms would double the list, but one that is typed in full is accepted.
      if (!typed.starts_with("--") && usage.find(typed) == &flag) {
        offer.candidates.push_back({std::string(typed), summary_of(flag)});
      }
    }
  }
  offer.candidates.push_back({"--help", "Print the help"});
  offer.candidates.push_back({"--version", "Print the version and the build's features"});
  return offer;
}

// `name` is what the help calls the value, such as `END,...` or `NAME|FILE`.
Offer offer_values(const Setter& set, std::string_view name, const std::string& help,
                   std::string_view typed) {
  if (name.ends_with(",...")) {
    typed.remove_prefix(typed.rfind(',') + 1);
  }
  Offer offer{.typed = typed, .files = set.choices().empty() || name.ends_with("FILE")};
  for (const std::string& choice : set.choices()) {
    offer.candidates.push_back({choice, meaning_of(choice, help)});
  }
  return offer;
}

Offer offer_within_command(const CommandEntry& entry, Words words) {
  const std::unique_ptr<Command> command = entry.make();
  Usage usage = command->usage();
  CommonOptions options;
  add_common_flags(usage, options);

  const LastWord last = place_last_word(usage, words);
  if (last.flag != nullptr) {
    return offer_values(last.flag->set, last.flag->value, last.flag->help, last.value);
  }
  if (last.argument != nullptr) {
    return offer_values(last.argument->set, last.argument->name, last.argument->help, last.value);
  }
  // Bash cuts `<(zcat a.gz)` into several words, so one that seems too many may still be an argument.
  const bool may_be_argument = !usage.arguments.empty() && !words.back().starts_with('-');
  return may_be_argument ? Offer{.typed = words.back(), .files = true} : offer_flags(usage, words.back());
}

Offer offer_commands(Commands commands, const std::string& path, std::string_view typed) {
  Offer offer{.typed = typed};
  for (const std::string& word : next_words(commands, path)) {
    const std::string longer = fmt::format("{} {}", path, word);
    const std::vector<std::string> below = next_words(commands, longer);
    offer.candidates.push_back({word, below.empty()
                                          ? std::string(commands_under(commands, longer).front().summary)
                                          : fmt::to_string(fmt::join(below, ", "))});
  }
  return offer;
}

Offer offer_for(Commands commands, Words words) {
  const std::string_view typed = words.back();
  std::string path(program);
  Words earlier = words.first(words.size() - 1);
  try {
    if (const CommandEntry* entry = find_command(commands, path, earlier)) {
      return offer_within_command(*entry, words.last(earlier.size() + 1));
    }
  } catch (const UsageError&) {
    return {.typed = typed};
  }
  if (!earlier.empty()) {
    return {.typed = typed};
  }
  return typed.starts_with('-') ? offer_flags({}, typed) : offer_commands(commands, path, typed);
}

}  // namespace

std::string complete(Commands commands, Words words) {
  if (words.empty()) {
    return "words\n\n";
  }
  const Offer offer = offer_for(commands, words);
  const std::string_view settled = words.back().substr(0, words.back().size() - offer.typed.size());
  std::string answer = fmt::format("{}\n{}\n", offer.files ? "files" : "words", settled);
  for (const auto& [word, description] : offer.candidates) {
    if (word.starts_with(offer.typed)) {
      answer += fmt::format("{}{}{}\n", word, description.empty() ? "" : "\t", description);
    }
  }
  return answer;
}

}  // namespace headrace::cli
