#include <gmock/gmock.h>

#include "cli/json.hpp"
#include "cli/shell.hpp"

namespace headrace::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class MiningCommand : public ShellTest {
 protected:
  MiningCommand() {
    for (const std::string name : {"fruit.csv", "baskets.csv", "genes.tsv"}) {
      write(name, read_file(source_path("examples/mining/" + name)));
    }
  }

  std::string mine(const std::string& words) const { return output_of("headrace mining " + words); }
};

TEST_F(MiningCommand, PredictsWithTheSavedCentresAndScaling) {
  const std::string labels =
      mine("kmeans fruit.csv --columns 3-5 -k 3 --standardize --seed 2 --centres c.csv");
  output_of("head -n 3 fruit.csv > two.csv");
  EXPECT_EQ(mine("kmeans two.csv --columns 3-5 --predict c.csv"), labels.substr(0, 4));
  EXPECT_EQ(Json(mine("kmeans fruit.csv --columns 3-5 --init c.csv --json")).number("iterations"), 2);
}

TEST_F(MiningCommand, NumbersRowsAsTheirFileDoes) {
  write("t.csv", "x,w\n0,1\nNA,1\n4,3\n9,1\n");
  EXPECT_EQ(mine("kmeans t.csv --weights w -k 1 --missing drop --centres c.csv"), "0\n-1\n0\n0\n");
  EXPECT_EQ(read("c.csv"), "id,x\n0,4.2\n");
  EXPECT_EQ(mine("knn t.csv --columns x -k 1 --exclude-self --missing drop"),
            "0\t1\t2\t4\n2\t1\t0\t4\n3\t1\t2\t5\n");
  EXPECT_EQ(mine("topk t.csv -k 1 --weights x=2 --missing drop"), "0\t1\t3\t18\n");
}

TEST_F(MiningCommand, ClassifiesQueriesThatHaveNoLabels) {
  write("q.csv", "grams,sugar,acid\n90,3,5\n");
  EXPECT_EQ(mine("knn fruit.csv q.csv -k 3 --labels kind --standardize"), "0\tlemon\n");
}

TEST_F(MiningCommand, StreamsAnExplosion) {
  output_of("seq -s ' ' 50 > long.dat");
  EXPECT_EQ(run("headrace mining itemsets long.dat --min-count 1 --unsorted | head -n 99999 | wc -l").output,
            "99999\n");
  EXPECT_THAT(run("headrace mining itemsets long.dat --min-count 1 --limit 1000").errors,
              HasSubstr("limit of 1000"));
  EXPECT_EQ(Json(mine("itemsets long.dat --min-count 1 --maximal --json")).number("longest"), 50);
}

TEST_F(MiningCommand, WritesRatesAMatrixAndPictures) {
  write("t.csv", "a,b,c\n1,2,5\n2,1,5\n3,4,5\n4,3,5\n");
  EXPECT_EQ(mine("corr t.csv --transpose --fdr"), "a\tb\t0.6\t0.4\t0.4\n");
  EXPECT_EQ(mine("corr t.csv --transpose --matrix --plot m.svg"),
            "\ta\tb\tc\na\t1\t0.6\tNA\nb\t0.6\t1\tNA\nc\tNA\tNA\tNA\n");
  EXPECT_THAT(read("m.svg"), HasSubstr(">c<"));
  EXPECT_THAT(mine("canopy genes.tsv --max_canopy_dist 0.1 -p MGS -c profiles"), StartsWith("MGS1\tg1\n"));
}

TEST_F(MiningCommand, RefusesWhatIsNotClear) {
  for (const auto& [words, message] :
       {std::pair("kmeans fruit.csv -k 2", "fruit.csv:2"),
        {"kmeans fruit.csv --columns 4,3 --predict <(cut -d, -f3,4 fruit.csv)", "another order"},
        {"corr genes.tsv -o r.npy", "is text"},
        {"kmeans genes.tsv", "-k is needed"},
        {"knn genes.tsv -k 23", "K is 23"},
        {"knn genes.tsv --missing pairwise", "drop"},
        {"topk genes.tsv --weights 1,2", "16"},
        {"itemsets baskets.csv --min-support 5", "--min-count 5"},
        {"rules baskets.csv --min-count 3 --rhs bred", "did you mean 'bread'"},
        {"corr genes.tsv --min-r 90", "from -1 to 1"},
        {"corr genes.tsv -o genes.tsv", "will not write over the input"}}) {
    EXPECT_TRUE(fails_with(run(std::string("headrace mining ") + words), 2, message));
  }
}

}  // namespace
}  // namespace headrace::test
