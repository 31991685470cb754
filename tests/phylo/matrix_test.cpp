// Alignments and trees as people write them.
#include <gmock/gmock.h>

#include <string>

#include "headrace/phylo/lnl.hpp"
#include "phylo/scripts.hpp"
#include "support/oracle.hpp"

namespace headrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string data_of(const std::string& text) {
  const phylo::Analysis analysis = first_analysis(script_of(text));
  return kernel::to_bytes(analysis.taxa, analysis.parts);
}

std::string error_in(const std::string& text, const phylo::ScriptOptions& options = {}) {
  return error_of([&] { script_of(text, options); });
}

std::string block(std::string_view format, std::string_view rows) {
  return fmt::format("#NEXUS\nbegin data;\ndimensions ntax=3 nchar=6;\nformat {};\nmatrix\n{}\n;\nend;\n",
                     format, rows);
}

TEST(Matrix, IsTheSameInEveryLayout) {
  const std::string expected = data_of(block("datatype=dna", "one ACGTAC\ntwo ACRT?C\nthree TCGTAA"));
  for (const std::string& text : std::vector<std::string>{
           ">one first\nACG\nTAC\n\n>two\nacrunc\n>three\nTCGTAA",
           "\xEF\xBB\xBF>one\r\nACGTAC\r\n>two\r\nACRT-C\r\n>three\r\nTCGTAA\r\n",
           "3 6\none ACGTAC\ntwo ACRT?C\nthree TCGTAA\n",
           " 3 6\none       ACG\ntwo       ACR\nthree     TCG\n\nTAC\nT-C\nTAA\n",
           "3 6\none ACG\nTAC\ntwo ACRT\nNC\nthree\nTCGTAA\n",
           block("datatype=dna interleave", "one ACG\ntwo ACR\nthree TCG\n\none TAC\nthree TAA\ntwo T?C"),
           block("DataType = RNA gap=- matchchar=.", "one ACGUAC\ntwo ..{AG}.-.\nthree U....A"),
           block("dat=dna mis=x", "'one' AC[a [nested] comment]GT\nAC\ntwo AC(A,G) TXC\nthree\nTCGTAA"),
           block("datatype=dna equate=\"Z={AG}\"", "one ACGTAC\ntwo ACZT?C\nthree TCGTAA"),
           "#nexus\n## made by hand\nBEGIN TAXA; TITLE Taxa; DIMENSIONS NTAX=3; TAXLABELS one two three; "
           "END;\n"
           "begin paup; hsearch; endblock;\n"
           "BEGIN CHARACTERS; TITLE 'a matrix'; LINK TAXA = Taxa; DIMENSIONS NCHAR=6; FORMAT DATATYPE=DNA;\n"
           "MATRIX\nthree TCGTAA\nONE ACGTAC\ntwo ACRT?C;\nEND;"}) {
    EXPECT_TRUE(data_of(text) == expected) << text;
  }
}

TEST(Matrix, TakesQuotedNamesAndRowsOfAnyLength) {
  const std::string row(300'000, 'A');
  const phylo::Analysis analysis = first_analysis(script_of(
      fmt::format("#NEXUS\nbegin data; dimensions ntax=3 nchar=300000; format datatype=dna; matrix\n"
                  "'Homo sapiens' {0}\n'O''Neill (1)' {0}\nP.b-x/2 {0}\n; end;",
                  row)));
  EXPECT_THAT(analysis.taxa, ElementsAre("Homo sapiens", "O'Neill (1)", "P.b-x/2"));
  EXPECT_THAT(analysis.parts[0].weights, ElementsAre(300'000));
}

TEST(Matrix, NamesTheLineOfEachMistake) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {block("datatype=dna", "a ACGTAC\nA ACGTAC\nc ACGTAC"), ":7: the name 'A' is a duplicate"},
           {block("datatype=dna", "a ACGTAC\nb ACJTAC\nc ACGTAC"),
            ":7: in the row of 'b', character 3 is 'J'"},
           {block("datatype=dna", "a ACGTACC\nb ACGTAC\nc ACGTAC"), ":6: in the row of 'a', it has more"},
           {block("datatype=dna", "a ACGTAC\nb ACGTAC\nc ACGTA"), "'c' has 5 characters, but nchar=6"},
           {block("datatype=dna", "a ACGTAC\nb ACGTAC"), "the matrix has 2 taxa, but ntax=3"},
           {block("datatype=continuous", ""), ":4: continuous characters are not supported"},
           {block("datatype=mixed(dna:1-3,standard:5-6)", ""), "gives character 4 no type"},
           {block("datatype=dna", "a ACGTAC\nb ACGTAC\nc ACGTAC").substr(0, 85), "cut off"},
           {"#NEXUS\nbegin data; dimensions ntax=3 nchar=2000000000; matrix", "too short for nchar"},
           {"#NEXUS\n[never closed\n", "test.nex:2:"},
           {">a\nACGT\n>b\nACG\n>c\nACGT\n", ":3: 'b' has 3 characters"},
           {">a\nACGT\n>b\nACGT\n>a\nACGT\n", ":5: 'a' is a duplicate"},
           {">a\nACGT\n>b\nACGT\n", "a tree needs three taxa"},
           {"4 4\na ACGT\nb ACGT\nc ACGT\n", "there are 3 taxa, but the first line says 4"},
           {"", "no alignment"},
           {"name,value\n", "not NEXUS, FASTA or PHYLIP"}}) {
    EXPECT_THAT(error_in(text), HasSubstr(message)) << text;
  }
}

constexpr const char* five = ">a\nACGTAC\n>b\nACGTAA\n>c c\nACTTAA\n>d\nGCTTAA\n>e_e\nGCTCAA\n";

TEST(Newick, IsTheSameTreeHoweverItIsRooted) {
  Context context({.device = Device::cpu()});
  const TemporaryDirectory folder;
  const auto lnl_of = [&](const std::string& tree) {
    return phylo::lnl(context,
                      script_of(five, {.precision = Precision::full, .tree = folder.write("tree", tree)}))
        .lnl;
  };
  const double expected = lnl_of("(a:0.1,b:0.2,(c:0.3,(d:0.4,e_e:0.5):0):0.6);");
  for (const char* tree : {"((a:0.1,b:0.2)95:0.25,(c:0.3,d:4e-1,'e e':0.5)'x y':0.35):0.0;\n",
                           "[&R] (a:0.05,\n(B[&x=1]:0.2,((c:0.3):0,d:0.4,e_e:0.5):0.6):0.05)root",
                           "#NEXUS\nbegin trees; translate 1 e_e, 2 d, 3 c, 4 b, 5 a; tree * t = [&U] "
                           "(1:0.5,2:0.4,3:0.3,(4:0.2,5:0.1):0.6); end;"}) {
    EXPECT_NEAR(lnl_of(tree), expected, 1e-10) << tree;
  }
}

TEST(Newick, NamesWhatIsWrong) {
  for (const auto& [tree, message] : {std::pair("(a,b,(c,d));", "lacks the taxon 'e_e'"),
                                      {"(a,b,(c,d,e_f));", "'e_f'"},
                                      {"(a,b,(c,d,e_e,a));", "'a'"},
                                      {"(a:-1,b,(c,d,e_e));", "-1"},
                                      {"(a,b,(c,d,e_e);", "expected ')'"}}) {
    EXPECT_THAT(error_in(five, {.tree = tree}), HasSubstr(message)) << tree;
  }
}

}  // namespace
}  // namespace headrace::test
