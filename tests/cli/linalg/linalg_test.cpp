#include <gmock/gmock.h>

#include <string>

#include "cli/json.hpp"
#include "cli/shell.hpp"

namespace headrace::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class LinalgCommand : public ShellTest {
 protected:
  LinalgCommand() {
    for (const std::string name : {"stiffness.mtx", "mass.mtx", "load.txt", "links.csv"}) {
      write(name, read_file(source_path("examples/linalg/" + name)));
    }
  }

  void write_symmetric(const std::string& name, const std::string& rest) const {
    write(name, "%%MatrixMarket matrix coordinate real symmetric\n" + rest);
  }
};

TEST_F(LinalgCommand, DescribesAndMultiplies) {
  write_symmetric("a.mtx", "3 3 3\n1 1 2\n3 1 -1\n2 2 0\n");
  const Json info(output_of("headrace linalg info a.mtx --json --plot a.svg"));
  EXPECT_EQ(info["entries"] + info["stored_zeros"] + info["diagonal/2"] + info["symmetry"],
            "412\"symmetric\"");
  EXPECT_THAT(read("a.svg"), HasSubstr("3 by 3, with 4 entries"));
  EXPECT_EQ(output_of("headrace linalg spmv a.mtx"), "1\n0\n-1\n");
  EXPECT_EQ(
      output_of("echo 1 2 4 | headrace linalg spmv a.mtx - --storage bhyb --block 2 --precision single"),
      "-2\n0\n-1\n");
  EXPECT_TRUE(
      fails_with(run("echo 1e-50 0 0 | headrace linalg spmv a.mtx - --precision single"), 2, "too small"));
  EXPECT_TRUE(fails_with(run("headrace linalg spmv a.mtx load.txt"), 2, "must have 3 rows"));
}

TEST_F(LinalgCommand, SolvesAndGoesOnFromItsOwnAnswer) {
  const std::string system = "headrace linalg solve stiffness.mtx --rhs load.txt --json ";
  const Json direct(output_of(system + "-o x.npy"));
  EXPECT_EQ(direct["converged"] + direct["method"] + direct["inertia/0"], "true\"ldlt\"160");
  EXPECT_LT(direct.number("residual"), 1e-11);
  EXPECT_EQ(Json(output_of(system + "--method cg --x0 x.npy"))["iterations"], "0");
  const Json iterative(output_of(system + "--method cg --pc ic0 --order color --plot cg.svg"));
  EXPECT_GT(iterative.number("iterations"), 5);
  EXPECT_EQ(iterative["shift"], "0.0");
  EXPECT_THAT(read("cg.svg"), HasSubstr("cg with ic0: converged"));
  EXPECT_NEAR(Json(output_of("headrace linalg spmv stiffness.mtx x.npy --json")).number("norm"), 1000, 1e-6);
}

TEST_F(LinalgCommand, FailsWithAdviceAndFigures) {
  const Finished cut =
      run("headrace linalg solve stiffness.mtx --rhs row-sums --method cg --pc none --max-iter 2 --json");
  EXPECT_EQ(cut.status, 1);
  EXPECT_THAT(cut.errors, HasSubstr("try more iterations"));
  EXPECT_EQ(Json(cut.output)["converged"], "false");

  write_symmetric("singular.mtx", "2 2 3\n1 1 1\n2 1 -1\n2 2 1\n");
  const Finished singular = run("headrace linalg solve singular.mtx --rhs ones --method ldlt --json");
  EXPECT_EQ(singular.status, 1);
  EXPECT_THAT(singular.errors, HasSubstr("no solution was found"));
  EXPECT_EQ(Json(singular.output)["inertia/2"] + Json(singular.output)["log_abs_det"], "1null");

  write_symmetric("kkt.mtx", "2 2 2\n1 1 1\n2 1 1\n");
  EXPECT_TRUE(
      fails_with(run("headrace linalg solve kkt.mtx --rhs row-sums --method cg"), 2, "try the method ldlt"));
  EXPECT_TRUE(fails_with(run("headrace linalg chol kkt.mtx"), 2, "pivot 2"));
  EXPECT_TRUE(fails_with(run("headrace linalg solve kkt.mtx --rhs load.txt -o load.txt"), 2, "load.txt"));
  EXPECT_EQ(output_of("echo 0 0 | headrace linalg solve kkt.mtx --rhs -"), "0\n0\n");
}

TEST_F(LinalgCommand, FactorsATable) {
  write("a.txt", "4 2\n2 10\n");
  EXPECT_EQ(output_of("headrace linalg chol a.txt"), "2 0\n1 3\n");
  EXPECT_EQ(output_of("headrace linalg chol a.txt --rhs row-sums --factor l.mtx"), "1\n1\n");
  EXPECT_THAT(read("l.mtx"), StartsWith("%%MatrixMarket"));
  EXPECT_NEAR(Json(output_of("headrace linalg chol a.txt --json")).number("log_abs_det"), 3.58351893845611,
              1e-14);
  EXPECT_TRUE(
      fails_with(run("headrace linalg chol a.txt --algorithm hybrid --device cpu"), 2, "needs a GPU"));
}

TEST_F(LinalgCommand, FindsModes) {
  for (const std::string algorithm : {"dense", "lanczos"}) {
    const Json modes(output_of(
        "headrace linalg eig stiffness.mtx -B mass.mtx --lowest 2 --vectors v.txt --json --algorithm " +
        algorithm));
    EXPECT_NEAR(modes.number("eigenvalues/0"), 2554673.9, 1);
    EXPECT_FALSE(modes.has("eigenvalues/2"));
    EXPECT_EQ(output_of("wc -lw < v.txt | xargs"), "160 320\n");
  }
}

TEST_F(LinalgCommand, RanksUnderTheFilesNames) {
  EXPECT_THAT(output_of("headrace linalg pagerank links.csv"), StartsWith("manual 0.3"));
  write("pair.csv", "\"a b\",c\nc,\"a b\"\n");
  EXPECT_EQ(output_of("headrace linalg pagerank pair.csv"), "\"a b\" 0.5\nc 0.5\n");
  EXPECT_EQ(output_of("echo c 2 | headrace linalg pagerank pair.csv --personalization - --damping 0 --top 1"),
            "c 1\n");
  EXPECT_NEAR(Json(output_of("headrace linalg pagerank pair.csv --eigenvector --json")).number("eigenvalue"),
              1, 1e-12);
  EXPECT_EQ(run("headrace linalg pagerank links.csv --max-iter 1").status, 1);
}

}  // namespace
}  // namespace headrace::test
