// The commands against the answers of scikit-learn, SciPy, PyFIM and mgs-canopy on real data.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <set>
#include <sstream>

#include "cli/json.hpp"
#include "cli/shell.hpp"

namespace headrace::test {
namespace {

using testing::StartsWith;

class MiningKnown : public ShellTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    HEADRACE_NEED_DATA(data_path("mining"));
    if (GetParam() == "gpu") {
      HEADRACE_NEED_GPU();
    }
    output_of(fmt::format("ln -s '{}'/* .", std::filesystem::absolute(data_path("mining")).string()));
  }

  std::string mine(const std::string& words, const std::string& after = "") const {
    return output_of(fmt::format("set -o pipefail; export LC_ALL=C; headrace mining {} --device {} {}", words,
                                 GetParam(), after));
  }
  Json json(const std::string& words) const { return Json(mine(words + " --json")); }
};
INSTANTIATE_TEST_SUITE_P(, MiningKnown, testing::Values("cpu", "gpu"),
                         [](const auto& each) { return each.param; });

TEST_P(MiningKnown, HasPyfimsItemsets) {
  struct Known {
    std::string flags;
    std::array<int, 3> counts;
    std::string digest;
  };
  // The digest has each set's items in the order of their bytes.
  write("sort.awk",
        "{ n = split($1, a, \",\"); for (i = 2; i <= n; i++) for (j = i; j > 1 && a[j-1] \"\" > a[j] \"\"; "
        "j--) { t = a[j]; a[j] = a[j-1]; a[j-1] = t }\n"
        "  s = a[1]; for (i = 2; i <= n; i++) s = s \",\" a[i]; print s \"\\t\" $2 }\n");
  for (const auto& [flags, counts, digest] : std::vector<Known>{
           {"chess.dat.gz --min-support 70%", {48731, 23892, 891}, "8238b11d0d8fe843"},
           {"chess.dat.gz --min-support 50%", {1272932, 369450, 11463}, ""},
           {"mushroom.dat.gz --min-support 0.2", {53583, 1197, 158}, "20d2b57cc70e7c70"},
           {"retail_first10000.dat.gz --min-support 0.07%", {18422, 17409, 7600}, "558ca0a84529e786"},
           {"groceries.csv.gz --min-count 10", {13492, 13464, 7794}, "c753368636d44002"}}) {
    EXPECT_EQ(json("itemsets " + flags).number("itemsets"), counts[0]) << flags;
    EXPECT_EQ(json("itemsets --closed " + flags).number("itemsets"), counts[1]) << flags;
    EXPECT_EQ(json("itemsets --maximal " + flags).number("itemsets"), counts[2]) << flags;
    if (!digest.empty()) {
      EXPECT_THAT(mine("itemsets " + flags, "| awk -F '\\t' -f sort.awk | sort | sha256sum"),
                  StartsWith(digest));
    }
  }
}

TEST_P(MiningKnown, HasTheRulesOfPyfimAndMlxtend) {
  for (const auto& [flags, single, any] :
       {std::tuple("groceries.csv.gz --min-support 0.6% --min-confidence 25%", 463, 467),
        {"groceries.csv.gz --min-support 0.1% --min-confidence 0.8", 410, 413},
        {"chess.dat.gz --min-support 90% --min-confidence 95%", 2159, 6855},
        {"retail_first10000.dat.gz --min-support 0.5% --min-confidence 50%", 493, 534}}) {
    EXPECT_EQ(json(fmt::format("rules {}", flags)).number("rules"), single) << flags;
    EXPECT_EQ(json(fmt::format("rules --max-rhs 0 {}", flags)).number("rules"), any) << flags;
  }
  EXPECT_EQ(mine("rules groceries.csv.gz --min-count 60 --min-confidence 25% --top 1"),
            "herbs\troot vegetables\t0.007015760041\t0.43125\t3.956477379\t69\n");
}

TEST_P(MiningKnown, HasScikitLearnsClusters) {
  for (const auto& [flags, inertia, iterations] :
       {std::tuple("digits.csv.gz --columns 1-64 -k 10 -o digits", 1167859.38401, 14),
        {"sift5k_base.bvecs.gz -k 16 -o sift", 336700771.229, 41},
        {"winequality-red.csv.gz --columns 1-11 -k 4", 283160.60915, 32},
        {"winequality-red.csv.gz --columns 1-11 -k 4 --standardize", 11459.2194195, 25},
        {"penguins_raw.csv --columns 10-13 -k 3 --standardize --missing drop", 379.402980071, 7}}) {
    const Json found = json(fmt::format("kmeans --init first {}", flags));
    EXPECT_NEAR(found.number("inertia"), inertia, 1e-11 * inertia) << flags;
    EXPECT_EQ(found.number("iterations"), iterations) << flags;
  }
  EXPECT_EQ(read("digits"), output_of("zcat digits_k10.labels.gz"));
  EXPECT_EQ(read("sift"), output_of("zcat sift5k_k16.labels.gz"));
  EXPECT_LT(json("kmeans digits.csv.gz --columns 1-64 -k 10 --restarts 5 --seed 1").number("inertia"),
            1.17129e6);
}

TEST_P(MiningKnown, HasScipysNeighboursAndNumpysBestRows) {
  mine("knn sift5k_base.bvecs.gz sift5k_query.fvecs -k 100 -o found.ivecs");
  EXPECT_TRUE(read("found.ivecs") == read("sift5k_groundtruth.ivecs"));
  output_of(
      "zcat sift5k_base.bvecs.gz | od -An -v -tu1 -w132 > base; od -An -v -tf4 -w516 sift5k_query.fvecs > "
      "queries; for f in base queries; do "
      "awk '{ for (i = NF - 127; i <= NF; i++) printf \"%d%s\", $i + 100000, i < NF ? \",\" : \"\\n\" }' $f "
      "> $f.csv; done");
  mine("knn base.csv queries.csv -k 100 -o shifted.ivecs");
  EXPECT_TRUE(read("shifted.ivecs") == read("sift5k_groundtruth.ivecs"));
  EXPECT_EQ(mine("knn digits.csv.gz --columns 1-64",
                 "| awk '{ ids += $3; squares += $4 * $4 } END { printf \"%d %.0f\", ids, squares }'"),
            "16010292 7024786");
  EXPECT_EQ(
      mine("topk winequality-red.csv.gz --weights alcohol=1,quality=2,sulphates=4", "| cut -f3 | xargs"),
      "1269 588 267 390 455 1120 278 828 481 1061\n");
}

TEST_P(MiningKnown, HasNumpysCorrelations) {
  for (const auto& [flags, pairs] : {std::pair("pearson --min-r 0.7", 440178),
                                     {"pearson --min-r 0.9", 226247},
                                     {"pearson --min-r 0.95", 136628},
                                     {"spearman --min-r 0.7", 126975},
                                     {"spearman --min-r 0.9", 38274},
                                     {"spearman --min-r 0.95", 27271}}) {
    const Json found = json(fmt::format("corr metahit_genes3500.tsv.gz --method {}", flags));
    EXPECT_EQ(found.number("pairs"), pairs) << flags;
    EXPECT_EQ(found.number("tested"), 6008311);
  }
  const std::string penguins =
      "corr penguins_raw.csv --columns 13,15,16 --transpose --missing pairwise --method ";
  const std::string rounded = "| awk -F '\\t' 'NR != 2 { printf \"%.11f \", $3 }'";
  EXPECT_EQ(mine(penguins + "pearson", rounded), "-0.53788823568 0.57061480326 ");
  EXPECT_EQ(mine(penguins + "spearman", rounded), "-0.55376774887 0.54481959514 ");
}

std::set<std::pair<std::string, std::string>> pairs_in(const std::string& text) {
  std::map<std::string, std::vector<std::string>> clusters;
  std::set<std::pair<std::string, std::string>> pairs;
  std::istringstream lines(text);
  for (std::string cluster, gene; lines >> cluster >> gene; clusters[cluster].push_back(gene)) {
    for (const std::string& other : clusters[cluster]) {
      pairs.emplace(std::min(gene, other), std::max(gene, other));
    }
  }
  return pairs;
}

TEST_P(MiningKnown, HasMgsCanopysClusters) {
  const std::string text = mine("canopy metahit_genes3500.tsv.gz --seed 1");
  EXPECT_EQ(
      text,
      output_of("headrace mining canopy -i metahit_genes3500.tsv.gz --seed 1 --device cpu --threads 1"));
  const auto found = pairs_in(text);
  const auto expected = pairs_in(output_of("zcat metahit_genes3500.canopy.tsv.gz"));
  const auto shared = std::ranges::count_if(found, [&](const auto& pair) { return expected.contains(pair); });
  EXPECT_GT(2 * static_cast<double>(shared) / static_cast<double>(found.size() + expected.size()), 0.995);
}

}  // namespace
}  // namespace headrace::test
