// What a script's commands have set so far, and the commands that change it.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "phylo/formats/newick.hpp"
#include "phylo/model/patterns.hpp"
#include "phylo/script/plan.hpp"

namespace headrace::phylo {

enum class Link : std::uint8_t {
  tratio,
  revmat,
  frequencies,
  shape,
  pinvar,
  rates,
  protein_matrix,
  topology,
  lengths
};
inline constexpr int links = 9;

inline constexpr int mixed_nst = 0;
/// Beside the numbers of protein_matrix_names().
inline constexpr int protein_equalin = -1;
inline constexpr int protein_gtr = -2;

struct DivisionSettings {
  DataType type{};
  int nst = 1;
  bool gamma = false;
  bool invariable = false;
  int categories = 4;
  int coding = coding::all;
  Prior tratio{Prior::Family::dirichlet, {1, 1}};
  Prior revmat{};
  Prior mixed_revmat{Prior::Family::dirichlet, {1}};
  Prior protein_matrix{Prior::Family::fixed, {0}};
  Prior frequencies{};
  Prior shape{Prior::Family::exponential, {1}};
  Prior pinvar{Prior::Family::uniform, {0, 1}};
  Prior lengths{Prior::Family::gamma_dirichlet, {1, 0.1, 1, 1}};
  std::optional<double> rate_count{};  ///< Its Dirichlet parameter, if its rate varies.
  std::vector<int> constraints{};
  std::optional<int> fixed_topology{};  ///< These two are among the workspace's trees.
  std::optional<int> fixed_lengths{};
  /// Divisions share a parameter if they have the same number here, and the same model for it.
  std::array<int, links> groups{};

  explicit DivisionSettings(DataType data_type);
  int states() const;
};

/// Numbers from 0, in order.
using Members = std::vector<int>;

struct Constraint {
  std::string name;
  Members taxa;
  bool is_hard = true;
};

struct Partition {
  std::vector<Members> divisions{};
  std::vector<std::string> names{};  ///< As each was written.
};

/// One assignment of `startvals`, which is looked up when the model is complete.
struct StartValue {
  std::string place;  ///< To begin a message.
  std::string name;   ///< In lower case, without the label.
  std::string label;
  int run = -1;
  int chain = -1;
  std::vector<double> values{};
  std::optional<int> tree{};
};

struct Workspace {
  Alignment alignment{};
  /// Names are in lower case.
  std::map<std::string, Members> charsets{};
  std::map<std::string, Members> taxsets{};
  std::vector<std::pair<std::string, Partition>> partitions{};
  std::vector<Constraint> constraints{};
  std::vector<NamedTree> trees{};
  std::vector<bool> excluded{};
  std::vector<bool> ordered{};
  std::vector<bool> deleted{};
  std::optional<int> outgroup{};

  Partition partition{};
  std::vector<DivisionSettings> divisions{};
  int last_group = 0;
  std::vector<StartValue> start_values{};

  Sampling sampling{};
  Course course{};
  Stones stones{.steps = 50};
  std::int64_t stones_burn_in = -1;  ///< Samples, or below 0 the lengths of so many steps.
  bool random_start = false;
  bool reset_parameters = false;
  std::filesystem::path folder{};  ///< Of `set dir`.
  std::string filename{};
  SumpStep sump{};
  SumtStep sumt{};

  std::vector<std::string> notes{};

  /// Forgets all that belonged to the last matrix.
  void load(Alignment matrix, const std::string& name);
  /// The models go back to their defaults.
  void use(Partition chosen);
  void set_filename(const std::string& name);
  void note(std::string text);
  void need_matrix(const Statement& statement) const;
  int tree_named(Statement& statement) const;
};

// Each reads the rest of its statement.

// sets.cpp
Members read_characters(Statement& statement, const Workspace& workspace);
Members read_taxa(Statement& statement, const Workspace& workspace);
void define_charset(Statement& statement, Workspace& workspace);
void define_taxset(Statement& statement, Workspace& workspace);
void define_partition(Statement& statement, Workspace& workspace);
void define_constraint(Statement& statement, Workspace& workspace);
void set_character_type(Statement& statement, Workspace& workspace);
void set_outgroup(Statement& statement, Workspace& workspace);
/// Throws unless each character is in one division, and each division has one kind of data.
void check_partition(const Partition& partition, const Alignment& alignment, const std::string& place);

// model_commands.cpp and prior_commands.cpp. The options change the divisions in `targets`, which `applyto`
// sets.
std::vector<Choice> lset_options(Statement& statement, Workspace& workspace, Members& targets);
std::vector<Choice> prset_options(Statement& statement, Workspace& workspace, Members& targets);
std::vector<Choice> link_options(Statement& statement, Workspace& workspace, bool together);
std::vector<Choice> report_options(Statement& statement);
void read_start_values(Statement& statement, Workspace& workspace);

// chain_commands.cpp
std::vector<Choice> set_options(Statement& statement, Workspace& workspace);
std::vector<Choice> mcmc_options(Statement& statement, Workspace& workspace);
std::vector<Choice> stones_options(Statement& statement, Workspace& workspace);
std::vector<Choice> sump_options(Statement& statement, Workspace& workspace);
std::vector<Choice> sumt_options(Statement& statement, Workspace& workspace);

/// Reads `option=value` to the statement's end. Each action is called behind the `=`.
void read_options(Statement& statement, std::vector<Choice> options, std::string_view command);
/// Adds options whose values are passed over, with a note if there is a reason to give.
void add_ignored(std::vector<Choice>& options, Statement& statement, Workspace& workspace,
                 std::initializer_list<std::string_view> names, std::string_view reason = "");
[[noreturn]] void refuse(const Statement& statement, std::string_view what);

Members all_divisions(const Workspace& workspace);

/// The analysis that the settings describe. `place` begins its messages.
SampleStep compile(Workspace& workspace, bool with_stones, const std::string& place);

// model_names.cpp
/// The kind of data that such as `GTR+I+G` is for, if it is for one alone.
std::optional<DataType> data_type_for(const std::string& model);
/// Sets the model of those divisions that it is for. `origin` begins a message.
void apply_model(const std::string& model, const Members& targets, Workspace& workspace,
                 const std::string& origin);
/// Divides the matrix, and gives each division its own parameters and rate.
void apply_partitions(const Text& text, const std::string& model, Workspace& workspace);

}  // namespace headrace::phylo
