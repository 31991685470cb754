// Goes through the blocks and commands of a file, and makes the plan.
#include "headrace/phylo/script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/file_names.hpp"
#include "headrace/io/line_reader.hpp"
#include "phylo/formats/nexus_matrix.hpp"
#include "phylo/formats/plain_matrix.hpp"
#include "phylo/script/naming.hpp"
#include "phylo/script/workspace.hpp"

namespace headrace::phylo {
namespace {

/// A mistake after which the rest of the file cannot be judged.
class Fatal : public InputError {
 public:
  using InputError::InputError;
};

class Interpreter {
 public:
  explicit Interpreter(const ScriptOptions& options) : options_(&options) {}

  Plan read(io::Input input) {
    const std::string name = input.name();
    try {
      execute(std::move(input));
      if (errors_.empty() && std::ranges::all_of(plan_.steps, [](const auto& step) {
            return std::holds_alternative<LogStep>(step);
          })) {
        add_implied_steps(name);
      }
    } catch (const InputError& error) {
      errors_.emplace_back(error.what());
    }
    if (!errors_.empty()) {
      throw InputError(fmt::format("{}", fmt::join(errors_, "\n")));
    }
    plan_.notes = std::move(workspace_.notes);
    name_outputs(plan_, options_->output);
    return std::move(plan_);
  }

 private:
  Text read_text(io::Input input) {
    plan_.inputs.emplace_back(input.name());
    return Text::read(std::move(input));
  }

  void load(Alignment alignment, const std::string& file) {
    if (!workspace_.divisions.empty() && plan_.analyses().empty()) {
      workspace_.note(file + ": a later matrix takes the place of an earlier one, as in MrBayes");
    }
    workspace_.load(std::move(alignment),
                    file == "standard input" ? "phylo" : io::without_compression(file).filename().string());
  }

  void execute(io::Input input) {
    const Text text = read_text(std::move(input));
    if (is_plain_matrix(text)) {
      load(read_plain_matrix(text, data_type_for(options_->model)), text.name);
      return;
    }
    Scanner scanner(text);
    Taxa taxa;
    bool has_blocks = false;
    while (const std::optional<Token> first = has_quit_ ? std::nullopt : scanner.next()) {
      if (first->is("begin")) {
        has_blocks = true;
        read_block(scanner, scanner.statement(*first), taxa);
      } else if (first->text.starts_with('#') && !first->is("#nexus")) {
        scanner.skip_line();
      } else if (!first->is("#nexus") && !first->is(';')) {
        read_outside_blocks(scanner, *first, has_blocks);
      }
    }
    if (!has_blocks && plan_.steps.empty() && workspace_.divisions.empty()) {
      throw InputError(text.name + ": it holds no alignment and no commands");
    }
  }

  /// MrBayes takes commands there from its standard input, and people keep such files.
  void read_outside_blocks(Scanner& scanner, const Token& first, bool has_blocks) {
    Statement none(scanner.file(), {});
    const std::vector<Choice> all = commands(none);
    if (std::ranges::any_of(all, [&](const Choice& choice) { return first.is(choice.name); }) ||
        first.is("exe")) {
      obey(scanner.statement(first));
    } else if (!has_blocks && first.line == scanner.line() &&
               scanner.rest().find(';') == std::string_view::npos) {
      scanner.fail(fmt::format("this is not NEXUS, FASTA or PHYLIP: it has {} where one of them should begin",
                               io::quote(first.text)));
    } else {
      workspace_.note(at_line(scanner.file(), first.line, "a line outside any block is passed over"));
      scanner.skip_line();
    }
  }

  void read_block(Scanner& scanner, Statement begin, Taxa& taxa) {
    begin.take();
    const Token& name = begin.word("a block's name");
    begin.expect_end();
    if (name.is("taxa")) {
      taxa = read_taxa_block(scanner);
    } else if (name.is("data") || name.is("characters")) {
      load(read_data_block(scanner, name.is("data") ? Taxa() : taxa), scanner.file());
    } else if (name.is("trees")) {
      Taxa translated;
      if (!read_trees_block(scanner, translated,
                            [&](NamedTree tree) { workspace_.trees.push_back(std::move(tree)); })) {
        scanner.fail("the file ends within the trees block: it is cut off, or lacks `end;`");
      }
    } else if (name.is("mrbayes")) {
      while (const std::optional<Token> first =
                 has_quit_ ? std::nullopt : next_in_block(scanner, "mrbayes")) {
        obey(scanner.statement(*first));
      }
    } else {
      workspace_.note(begin.located(fmt::format("the block {} is passed over", io::quote(name.text))));
      skip_block(scanner, io::quote(name.text));
    }
  }

  /// A mistake is kept, so that one reading finds several.
  void obey(Statement statement) {
    options_->cancellation.throw_if_requested();
    constexpr std::size_t most_errors = 9;
    try {
      statement.choose(commands(statement), "command");
    } catch (const Fatal&) {
      throw;
    } catch (const InputError& error) {
      if (errors_.size() == most_errors || workspace_.divisions.empty()) {
        throw Fatal(error.what());
      }
      errors_.emplace_back(error.what());
    }
  }

  std::vector<Choice> commands(Statement& statement) {
    Workspace& workspace = workspace_;
    std::vector<Choice> all = matrix_commands(statement);
    for (Choice& command : all) {
      command.action = [&, action = std::move(command.action)] {
        workspace.need_matrix(statement);
        action();
      };
    }
    all.insert(all.end(),
               {{"execute", [&] { execute_named(statement); }},
                {"set", [&] { read_options(statement, set_options(statement, workspace), "set"); }},
                {"log", [&] { add_log(statement); }},
                {"sump", [&] { add_sump(statement); }},
                {"sumt", [&] { add_sumt(statement); }},
                {"quit", [&] { has_quit_ = true; }},
                {"calibrate", [&] { refuse(statement, "calibrate, like all clock models,"); }}});
    const auto add_idle = [&](std::initializer_list<std::string_view> names, std::string_view reason) {
      for (const std::string_view name : names) {
        all.push_back({name, [&, name, reason] {
                         workspace.note(statement.located(fmt::format("{} has no effect: {}", name, reason)));
                       }});
      }
    };
    add_idle({"about",      "acknowledgments", "charstat",      "citations", "comparetree",
              "compareref", "disclaimer",      "help",          "manual",    "plot",
              "showbeagle", "showmatrix",      "showmcmctrees", "showmodel", "showmoves",
              "showparams", "showusertrees",   "sumss",         "taxastat",  "version"},
             "it only displays");
    add_idle({"propset"}, "the moves tune themselves, and their mix is fixed");
    add_idle({"pairs", "databreaks", "speciespartition"}, "it belongs to a model that is not in use");
    return all;
  }

  std::vector<Choice> matrix_commands(Statement& statement) {
    Workspace& workspace = workspace_;
    const auto mark = [&](std::vector<bool> Workspace::* marks, Members (*list)(Statement&, const Workspace&),
                          bool value) {
      return [&, marks, list, value] {
        for (const int member : list(statement, workspace)) {
          (workspace.*marks)[member] = value;
        }
        statement.expect_end();
      };
    };
    const auto for_divisions = [&](std::string_view name, auto options_of) {
      return Choice{name, [&, name, options_of] {
                      Members targets = all_divisions(workspace);
                      read_options(statement, options_of(statement, workspace, targets), name);
                    }};
    };
    return {{"charset", [&] { define_charset(statement, workspace); }},
            {"taxset", [&] { define_taxset(statement, workspace); }},
            {"partition", [&] { define_partition(statement, workspace); }},
            {"constraint", [&] { define_constraint(statement, workspace); }},
            {"ctype", [&] { set_character_type(statement, workspace); }},
            {"outgroup", [&] { set_outgroup(statement, workspace); }},
            {"exclude", mark(&Workspace::excluded, read_characters, true)},
            {"include", mark(&Workspace::excluded, read_characters, false)},
            {"delete", mark(&Workspace::deleted, read_taxa, true)},
            {"restore", mark(&Workspace::deleted, read_taxa, false)},
            for_divisions("lset", lset_options),
            for_divisions("prset", prset_options),
            {"link", [&] { read_options(statement, link_options(statement, workspace, true), "link"); }},
            {"unlink", [&] { read_options(statement, link_options(statement, workspace, false), "unlink"); }},
            {"report", [&] { read_options(statement, report_options(statement), "report"); }},
            {"startvals", [&] { read_start_values(statement, workspace); }},
            {"mcmcp", [&] { read_options(statement, mcmc_options(statement, workspace), "mcmc"); }},
            {"ssp", [&] { read_options(statement, stones_options(statement, workspace), "ss"); }},
            {"mcmc", [&] { add_analysis(statement, false); }},
            {"ss", [&] { add_analysis(statement, true); }}};
  }

  /// A name is looked for in the working folder, as MrBayes does, and then beside the file that has it.
  void execute_named(Statement& statement) {
    std::filesystem::path path = workspace_.folder / statement.unbroken("a file's name");
    statement.expect_end();
    std::error_code ignored;
    const std::filesystem::path beside = std::filesystem::path(statement.file()).parent_path() / path;
    for (const std::string& candidate :
         {path.string(), beside.string(), path.string() + ".gz", beside.string() + ".gz"}) {
      if (std::filesystem::is_regular_file(candidate, ignored)) {
        path = candidate;
        break;
      }
    }
    constexpr int deepest = 16;
    if (!std::filesystem::is_regular_file(path, ignored) || depth_ == deepest) {
      throw Fatal(statement.located(
          depth_ == deepest ? "files execute each other without end"
                            : fmt::format("there is no file {} to execute", io::quote(path.string()))));
    }
    ++depth_;
    try {
      execute(io::Input(path, options_->cancellation));
    } catch (const InputError& error) {
      throw Fatal(error.what());
    }
    --depth_;
  }

  void add_log(Statement& statement) {
    bool starts = false;
    while (!statement.done()) {
      const std::size_t word =
          statement.one_of({"start", "stop", "append", "replace", "filename"}, "log option");
      starts = word < 2 ? word == 0 : starts;
      log_.replace = word == 2 || word == 3 ? word == 3 : log_.replace;
      if (word == 4) {
        statement.expect('=');
        log_.file = workspace_.folder / statement.unbroken("a file's name");
      }
      if (word == 1) {
        plan_.steps.emplace_back(LogStep());
      }
    }
    if (starts) {
      plan_.steps.emplace_back(log_);
    }
  }

  void apply_settings() {
    for (const std::string& settings : options_->set) {
      const Text text{"the setting " + io::quote(settings), settings};
      Scanner scanner(text, 0);
      while (const std::optional<Token> first = scanner.next()) {
        Statement statement = scanner.statement(*first, true);
        Members targets;
        std::vector<Choice> options = stones_options(statement, workspace_);
        for (const auto& more :
             {lset_options(statement, workspace_, targets), prset_options(statement, workspace_, targets),
              set_options(statement, workspace_)}) {
          std::ranges::copy_if(more, std::back_inserter(options), [&](const Choice& option) {
            return option.name != "applyto" && std::ranges::count(options, option.name, &Choice::name) == 0;
          });
        }
        for (Choice& option : options) {
          option.action = [&, action = std::move(option.action)] {
            targets = all_divisions(workspace_);
            action();
          };
        }
        read_options(statement, std::move(options), "mcmc, lset, prset or set");
      }
    }
  }

  void apply_tree() {
    const bool is_text = options_->tree.starts_with('(') || options_->tree.starts_with('[');
    const Text text = is_text ? Text{"the tree", options_->tree}
                              : read_text(io::Input(options_->tree, options_->cancellation));
    std::vector<NamedTree> trees;
    Taxa translated;
    read_trees(text, translated, [&](NamedTree tree) { trees.push_back(std::move(tree)); });
    if (trees.empty()) {
      throw InputError(text.name + ": it holds no tree");
    }
    if (trees.size() > 1) {
      workspace_.note(fmt::format("{}: it holds {} trees, and the first is taken", text.name, trees.size()));
    }
    workspace_.start_values.push_back({.name = "v", .tree = static_cast<int>(workspace_.trees.size())});
    workspace_.trees.push_back(std::move(trees.front()));
    workspace_.random_start = false;
    workspace_.sampling.parsimony_start = false;
  }

  void apply_options() {
    if (!options_->partitions.empty()) {
      apply_partitions(read_text(io::Input(options_->partitions, options_->cancellation)), options_->model,
                       workspace_);
    } else if (!options_->model.empty()) {
      apply_model(options_->model, all_divisions(workspace_), workspace_, "the model");
    }
    apply_settings();
    if (!options_->tree.empty()) {
      apply_tree();
    }
    if (options_->seed) {
      workspace_.course.seed = options_->seed;
      workspace_.course.swap_seed.reset();
    }
    workspace_.sampling.precision = options_->precision.value_or(workspace_.sampling.precision);
  }

  void add_analysis(Statement& statement, bool with_stones) {
    const std::string place = statement.located("");
    read_options(statement, (with_stones ? stones_options : mcmc_options)(statement, workspace_),
                 with_stones ? "ss" : "mcmc");
    // After a mistake the model is not the one that was meant.
    if (errors_.empty()) {
      const std::string written_name = workspace_.filename;
      apply_options();
      renamed_[written_name] = workspace_.filename;
      SampleStep step = compile(workspace_, with_stones, place);
      step.name = workspace_.folder / workspace_.filename;
      plan_.steps.emplace_back(std::move(step));
    }
  }

  template <class Step>
  void add_summary(Step step, const Statement& statement) {
    const Sampling& sampling = workspace_.sampling;
    step.options.burn_in = {
        .fraction = sampling.burn_in_fraction,
        .samples = sampling.relative_burn_in ? std::nullopt : std::optional(sampling.burn_in)};
    if (sampling.relative_burn_in && sampling.burn_in > 0) {
      workspace_.note(statement.located(
          fmt::format("burnin has no effect without relburnin=no, as in MrBayes: {:g}% are left out",
                      100 * sampling.burn_in_fraction)));
    }
    if (step.files.name.empty()) {
      statement.fail("this needs filename=, as no matrix has been read");
    }
    if (const auto renamed = renamed_.find(step.files.name.string()); renamed != renamed_.end()) {
      step.files.name = renamed->second;
    }
    step.files.output = workspace_.folder / (step.files.output.empty() ? step.files.name : step.files.output);
    step.files.name = workspace_.folder / step.files.name;
    step.files.digits = sampling.digits;
    plan_.steps.emplace_back(std::move(step));
  }

  void add_sump(Statement& statement) {
    read_options(statement, sump_options(statement, workspace_), "sump");
    add_summary(workspace_.sump, statement);
  }

  void add_sumt(Statement& statement) {
    read_options(statement, sumt_options(statement, workspace_), "sumt");
    SumtStep step = workspace_.sumt;
    for (int taxon = 0; taxon < workspace_.alignment.taxa.size(); ++taxon) {
      const std::string& name = workspace_.alignment.taxa.names()[taxon];
      if (workspace_.deleted[taxon] &&
          (plan_.analyses().empty() ||
           std::ranges::count(plan_.analyses().back()->analysis.taxa, name) > 0)) {
        step.options.deleted.push_back(name);
      } else if (!workspace_.deleted[taxon] && taxon == workspace_.outgroup) {
        step.options.outgroup = name;
      }
    }
    add_summary(std::move(step), statement);
  }

  void add_implied_steps(const std::string& file) {
    if (workspace_.divisions.empty()) {
      throw InputError(file + ": it holds no matrix");
    }
    Statement nothing(file, {});
    add_analysis(nothing, false);
    std::get<SampleStep>(plan_.steps.back()).is_implied = true;
    add_sump(nothing);
    add_sumt(nothing);
  }

  const ScriptOptions* options_;
  Workspace workspace_;
  Plan plan_;
  std::vector<std::string> errors_;
  std::map<std::string, std::string>
      renamed_;  ///< The file's names for outputs, and what the options make of them.
  LogStep log_{.file = "log.out"};
  int depth_ = 0;
  bool has_quit_ = false;
};

}  // namespace

Script::Script(io::Input input, const ScriptOptions& options)
    : plan_(std::make_shared<const Plan>(Interpreter(options).read(std::move(input)))) {}

Script::Script(const std::filesystem::path& path, const ScriptOptions& options)
    : Script(io::Input(path, options.cancellation), options) {}

const std::vector<std::string>& Script::notes() const {
  return plan_->notes;
}

const std::vector<std::filesystem::path>& Script::inputs() const {
  return plan_->inputs;
}

}  // namespace headrace::phylo
