// The commands `itemsets` and `rules`.
#include <fmt/compile.h>

#include "headrace/io/quoting.hpp"
#include "headrace/mining/itemsets.hpp"
#include "mining/commands.hpp"
#include "mining/rankings.hpp"
#include "mining/table_flags.hpp"

namespace headrace::cli {
namespace {

using mining::BasketFormat;
using mining::ItemsetAlgorithm;
using mining::Itemsets;
using mining::RuleOrder;
using mining::Share;

constexpr Choices<BasketFormat, 5> formats{{{"auto", BasketFormat::automatic},
                                            {"fimi", BasketFormat::fimi},
                                            {"baskets", BasketFormat::baskets},
                                            {"pairs", BasketFormat::pairs},
                                            {"lists", BasketFormat::lists}}};
constexpr Choices<ItemsetAlgorithm, 3> algorithms{{{"auto", ItemsetAlgorithm::automatic},
                                                   {"apriori", ItemsetAlgorithm::apriori},
                                                   {"eclat", ItemsetAlgorithm::eclat}}};
constexpr Choices<RuleOrder, 3> orders{
    {{"lift", RuleOrder::lift}, {"confidence", RuleOrder::confidence}, {"support", RuleOrder::support}}};

constexpr Choices<bool, 2> treatments{{{"error", false}, {"drop", true}}};

/// A bare 1 could mean one basket, one in a hundred, or all.
Share parse_support(std::string_view text) {
  if (io::to_number(text).value_or(0) >= 1) {
    throw InputError(fmt::format("{0} is not clear: write {0}%, or --min-count {0}", text));
  }
  return Share::parse(text);
}

class BasketCommand : public Command {
 protected:
  Argument argument() {
    return {"FILE", "A basket on each line, or an order and an item in each row; - is standard input",
            store(file_)};
  }

  FlagGroup support_flags() {
    return {.title = "Support",
            .flags = {{.name = "--min-support",
                       .value = "SHARE",
                       .help = "Of the baskets, as 1% or 0.01",
                       .by_default = "none; this or --min-count is needed",
                       .set = store(support_, parse_support)},
                      {.name = "--min-count",
                       .value = "N",
                       .help = "The same as a number of baskets",
                       .by_default = "none",
                       .set = store(count_, parse_positive)},
                      {.name = "--max-length",
                       .value = "N",
                       .help = "The most items in a set",
                       .by_default = "any",
                       .set = store(options_.max_length, parse_positive)},
                      {.name = "--limit",
                       .value = "N",
                       .help = "Stop with an error before more than so many are held in memory",
                       .by_default = "50000000",
                       .set = store(options_.limit, parse_positive)},
                      {.name = "--algorithm",
                       .value = "NAME",
                       .help = "auto, apriori, or on the CPU eclat. The answer is the same",
                       .by_default = "auto",
                       .set = store(options_.algorithm, one_of(algorithms))}}};
  }

  FlagGroup file_flags() {
    return {
        .title = "The file",
        .flags = {{.name = "--input-format",
                   .value = "NAME",
                   .help = "auto; fimi, with blanks between the items; baskets, with commas or tabs; pairs; "
                           "or lists, with a basket in one field",
                   .by_default = "auto",
                   .set = store(reading_.format, one_of(formats))},
                  columns_flag(reading_.columns, "For pairs, the order's and the item's; for lists, theirs",
                               "the first two"),
                  header_flag(reading_.has_header),
                  {.name = "--missing",
                   .value = "NAME",
                   .help = "error, or drop for the pairs that lack an order or an item",
                   .by_default = "error",
                   .set = store(reading_.drops_missing, one_of(treatments))}}};
  }

  /// Returns the output.
  io::Output* read(Invocation& invocation) {
    if (support_.has_value() == count_.has_value()) {
      throw UsageError("give either --min-support or --min-count");
    }
    io::Output* const output = invocation.open_result({file_});
    baskets_ = read_baskets(invocation.cpu(), file_, reading_);
    invocation.warn(baskets_.notes);
    options_.min_count = count_ ? *count_ : std::max<std::int64_t>(support_->of(baskets_.size()), 1);
    fields_.resize(baskets_.names.size());
    std::ranges::transform(baskets_.names, fields_.begin(),
                           [](const std::string& name) { return io::quoted_for(",\t", name); });
    invocation.figures().add("transactions", baskets_.size());
    invocation.figures().add("items", baskets_.names.size());
    invocation.figures().add("min_count", options_.min_count);
    return output;
  }

  /// With a tab after them.
  void add_items(std::string& text, std::span<const mining::Item> items) const {
    for (const mining::Item item : items) {
      text.append(fields_[item]).push_back(',');
    }
    text.back() = '\t';
  }

  static void summarise(Invocation& invocation, const mining::ItemsetReport& report) {
    invocation.set_device(report.device);
    invocation.figures().add("itemsets", report.itemsets);
    invocation.figures().add("longest", report.longest);
  }

  const mining::Baskets& baskets() const { return baskets_; }
  mining::ItemsetOptions& options() { return options_; }

 private:
  std::filesystem::path file_;
  std::optional<Share> support_;
  std::optional<std::int64_t> count_;
  mining::BasketOptions reading_;
  mining::ItemsetOptions options_;
  mining::Baskets baskets_;
  std::vector<std::string> fields_;
};

class ItemsetsCommand : public BasketCommand {
 public:
  Usage usage() override {
    return {
        .description =
            "Finds every set of items that enough baskets hold. It prints the items with commas between "
            "them, then a tab and the number of baskets, from the shortest sets on.",
        .arguments = {argument()},
        .groups = {support_flags(),
                   {.title = "Results",
                    .flags = {{.name = "--closed",
                               .help = "Only sets with no superset of the same count",
                               .set = enable(closed_)},
                              {.name = "--maximal",
                               .help = "Only sets with no frequent superset",
                               .set = enable(maximal_)},
                              {.name = "--unsorted",
                               .help =
                                   "Write them as they are found, in no fixed order and without holding them",
                               .set = enable(unsorted_)}}},
                   file_flags()},
        .examples = {"headrace mining itemsets examples/mining/baskets.csv --min-count 5 --maximal"}};
  }

  ExitStatus run(Invocation& invocation) override {
    options().kept = maximal_  ? mining::Kept::maximal
                     : closed_ ? mining::Kept::closed
                               : mining::Kept::frequent;
    io::Output* const output = read(invocation);
    const auto add_line = [this](const Itemsets& sets, std::string& text, std::int64_t line) {
      add_items(text, sets[line]);
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}\n"), sets.counts[line]);
    };
    mining::ItemsetReport report;
    if (output == nullptr) {
      report = stream_itemsets(invocation.begin_compute(), baskets(), options(), {});
    } else if (unsorted_) {
      Context& context = invocation.begin_compute();
      invocation.begin_write();
      report = stream_itemsets(context, baskets(), options(), [&](const Itemsets& sets) {
        std::string text;
        for (std::int64_t line = 0; line < sets.size(); ++line) {
          add_line(sets, text, line);
        }
        output->write(text);
      });
    } else {
      const Itemsets sets = itemsets(invocation.begin_compute(), baskets(), options(), &report);
      invocation.begin_write();
      write_text(invocation, output, sets.size(),
                 [&](std::string& text, std::int64_t line) { add_line(sets, text, line); });
    }
    invocation.begin_write();
    summarise(invocation, report);
    invocation.note(fmt::format("{} itemsets are in at least {} of {} baskets", report.itemsets,
                                options().min_count, baskets().size()));
    return ExitStatus::done;
  }

 private:
  bool closed_ = false;
  bool maximal_ = false;
  bool unsorted_ = false;
};

class RulesCommand : public BasketCommand {
 public:
  Usage usage() override {
    const auto side = [](std::string name, std::string help, std::vector<std::string>& items) {
      return Flag{.name = std::move(name),
                  .value = "ITEM,...",
                  .help = std::move(help),
                  .by_default = "any",
                  .repeats = true,
                  .set = append(items)};
    };
    return {
        .description =
            "Finds the rules 'a basket with these items also has those'. It prints 'left right support "
            "confidence lift count' with tabs between them, from the best on. The support is that of the "
            "whole rule, and both thresholds count as reached when they are met exactly.",
        .arguments = {argument()},
        .groups = {support_flags(),
                   {.title = "Rules",
                    .flags = {{.name = "--min-confidence",
                               .value = "SHARE",
                               .help = "Of the baskets with the left side, as 25% or 0.25",
                               .by_default = "80%",
                               .set = store(rules_.min_confidence, Share::parse)},
                              side("--lhs", "The left side has one of these", left_),
                              side("--rhs", "The right side has one of these", right_),
                              {.name = "--max-rhs",
                               .value = "N",
                               .help = "The most items on the right, or 0 for any number",
                               .by_default = "1, as in arules",
                               .set = store(rules_.max_right, parse_natural)},
                              {.name = "--sort",
                               .value = "NAME",
                               .help = "By lift, confidence or support",
                               .by_default = "lift",
                               .set = store(rules_.order, one_of(orders))},
                              {.name = "--top",
                               .value = "N",
                               .help = "Only the best so many",
                               .by_default = "all",
                               .set = store(rules_.top, parse_positive)}}},
                   file_flags()},
        .examples = {"headrace mining rules examples/mining/baskets.csv --min-count 4 --rhs bread --top 3"}};
  }

  ExitStatus run(Invocation& invocation) override {
    io::Output* const output = read(invocation);
    rules_.itemsets = options();
    rules_.left = items_in(left_);
    rules_.right = items_in(right_);
    const mining::Rules found = rules(invocation.begin_compute(), baskets(), rules_);
    invocation.begin_write();
    write_text(invocation, output, std::ssize(found.rules), [&](std::string& text, std::int64_t line) {
      const mining::Rule& rule = found.rules[line];
      add_items(text, found.itemsets[rule.left]);
      add_items(text, found.itemsets[rule.right]);
      fmt::format_to(std::back_inserter(text), "{:.10g}\t{:.10g}\t{:.10g}\t{}\n", rule.support,
                     rule.confidence, rule.lift, found.itemsets.counts[rule.whole]);
    });
    summarise(invocation, found.report);
    invocation.figures().add("rules", found.rules.size());
    invocation.note(fmt::format("{} rules from {} itemsets", found.rules.size(), found.report.itemsets));
    return ExitStatus::done;
  }

 private:
  /// An item's own name may have a comma.
  std::vector<mining::Item> items_in(const std::vector<std::string>& lists) const {
    std::vector<mining::Item> items;
    for (const std::string& list : lists) {
      for (const std::string_view name : std::ranges::count(baskets().names, list) > 0
                                             ? std::vector<std::string_view>{list}
                                             : split_list(list)) {
        items.push_back(baskets().item_named(io::trim(name)));
      }
    }
    return items;
  }

  mining::RuleOptions rules_;
  std::vector<std::string> left_;
  std::vector<std::string> right_;
};

}  // namespace

std::unique_ptr<Command> make_mining_itemsets() {
  return std::make_unique<ItemsetsCommand>();
}

std::unique_ptr<Command> make_mining_rules() {
  return std::make_unique<RulesCommand>();
}

}  // namespace headrace::cli
