// Edge lists, METIS graphs and the weights of vertices.
#include <fmt/core.h>

#include <map>
#include <random>

#include "linalg/files_support.hpp"

namespace headrace::linalg {
namespace {

using test::error_of;
using testing::HasSubstr;

class GraphFilesTest : public FilesTest {
 protected:
  GraphFile graph_of(std::string text, bool undirected = false) {
    return read_graph(cpu(), input(std::move(text)), undirected);
  }

  static std::string edges_of(const GraphFile& graph) {
    std::string text;
    const SparseMatrix<double>& matrix = graph.matrix;
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
      for (Offset entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
        text += fmt::format("{}>{}:{} ", graph.name_of(row), graph.name_of(matrix.indices[entry]),
                            matrix.values[entry]);
      }
    }
    return text;
  }

  /// With that one warning, or none.
  void expect_edges(const std::string& text, const std::string& edges, const std::string& warning = "") {
    SCOPED_TRACE(text);
    const GraphFile graph = graph_of(text);
    EXPECT_EQ(edges_of(graph), edges);
    if (warning.empty()) {
      EXPECT_EQ(graph.warnings, std::vector<std::string>{});
    } else {
      expect_warning(graph.warnings, warning);
    }
  }
};

TEST_F(GraphFilesTest, ReadsARealEdgeList) {
  const std::filesystem::path path = test::data_path("linalg/email-Eu-core.csv.gz");
  HEADRACE_NEED_DATA(path);
  const GraphFile graph = read_graph(cpu(), io::Input(path));
  EXPECT_EQ(graph.matrix.rows, 1005);
  EXPECT_EQ(graph.matrix.values.size(), 25571);
  EXPECT_TRUE(graph.first_number == 0 && graph.numbers.empty() && graph.names.empty() &&
              graph.warnings.empty());
  EXPECT_TRUE(are_equal(read_matrix(cpu(), io::Input(path)).matrix, graph.matrix));
}

TEST_F(GraphFilesTest, ReadsEveryDelimiterAndHeader) {
  for (const char* text :
       {"# c\n7 3 0.5\n% c\n3\t7  2 # c\n", "7,3,.5\r\n3, 7, 2,\r\n,,\r\n",
        "From;To;Weight\n\"7\";\"3\";0.5\n3;7;2", "weight\ttarget\tsource\n0.5\t3\t7\n2\t7\t3\n",
        "7 3 {'weight': 0.5}\n3 7 {}\n3 7 {}\n", "7.0e+00 3.0e+00 0.5\n3.0e+00 7.0e+00 2\n"}) {
    expect_edges(text, "3>7:2 7>3:0.5 ");
  }
}

TEST_F(GraphFilesTest, NumbersVerticesInNumericOrderAndNamesAsTheyAppear) {
  const GraphFile run = graph_of("3 2\n2 1\n3 2\n");
  EXPECT_TRUE(run.first_number == 1 && run.numbers.empty());
  EXPECT_EQ(edges_of(run), "2>1:1 3>2:2 ");
  EXPECT_EQ(graph_of("9223372036854775807 5\n-9223372036854775808 5\n5 5\n").numbers,
            (std::vector<std::int64_t>{INT64_MIN, 5, INT64_MAX}));
  expect_edges("source,target\n\"Lee, \"\"A\"\"\",Bob Ray\nBob Ray,Al\n",
               "Lee, \"A\">Bob Ray:1 Bob Ray>Al:1 ");
  expect_edges("Gene 2\tGene 1\nGene 1\tGene 3\n", "Gene 2>Gene 1:1 Gene 1>Gene 3:1 ");
  expect_edges("007 08\n08 7\n7 007\n", "007>08:1 08>7:1 7>007:1 ");
}

TEST_F(GraphFilesTest, SaysWhatItGuesses) {
  expect_edges("1 2 3 1700000000\n", "1>2:3 ", "not used: 4");
  expect_edges("Source,Target,Type,Weight\na,b,Directed,2\n", "a>b:2 ", "not used: 'Type'");
  expect_edges("src,dst,time\n1,2,1700000000\n", "1>2:1 ", "not used: 'time'");
  expect_edges("src,dst,calls\n1,2,5\n", "1>2:5 ", "'calls' is taken for the weights");
  expect_edges("caller callee\n1 2\n", "1>2:1 ", "a:1: 'caller callee' is taken for a title or header");
  expect_edges("1;2;0,5\n", "1>2:0.5 ", "mark decimals");
  expect_edges("1 2\n2 x\n3 1\n", "1>2:1 2>x:1 3>1:1 ", "a:2: a vertex here is not a plain number");
  expect_edges("0 1\n1 0\n", "0>1:1 1>0:1 ", "not for a matrix of 2 x 2");
  expect_warning(graph_of("who whom\na b\nb c\nc a\n").warnings, "if it is a header");
  expect_warning(graph_of("3 3 3\n1 2 1\n2 3 1\n3 1 1\n").warnings, "if it is a header");
}

TEST_F(GraphFilesTest, TellsTablesFromEdgeLists) {
  expect_matrix("1.5 2\n3 4\n", {{1.5, 2}, {3, 4}});
  expect_matrix("2,-1\n-1,2\n", {{2, -1}, {-1, 2}});
  EXPECT_EQ(matrix_of("0 1 0 0\n0 0 1 0\n0 0 0 1\n1 0 0 0\n").format, "table of numbers");
  EXPECT_EQ(matrix_of("0 1\n1 2\n2 0\n").format, "edge list");
  EXPECT_THAT(error_of([&] { graph_of("0.5 1\n1 2\n2 0\n"); }), HasSubstr("a matrix of 3 x 2"));
}

TEST_F(GraphFilesTest, RefusesBadEdges) {
  expect_refusals({{"1 2\n3 4\n5\n", "a:3: as an edge, the line should have 2 fields"},
                   {"1 2\n3 4 0.5\n5 6\n", "a:2: as an edge"},
                   {"1 2 1\n3 4\n", "a:2: as an edge"},
                   {"a,b\n,c\n", "a:2: the edge lacks one of its vertices"},
                   {"1 2 1\n3 4 inf\n", "not finite"},
                   {"1 2 {'colour': 3}\n", "attributes"},
                   {"a b 1e308\na b 1e308\n", "from 'a' to 'b' add up to inf"}});
}

TEST_F(GraphFilesTest, CountsUndirectedEdgesBothWays) {
  EXPECT_EQ(edges_of(graph_of("1 2 3\n2 1 4\n2 2 5\n1 3 1\n", true)), "1>2:7 1>3:1 2>1:7 2>2:5 3>1:1 ");
  const std::string banner = "%%MatrixMarket matrix coordinate real ";
  EXPECT_EQ(edges_of(graph_of(banner + "general\n2 2 3\n2 1 3\n1 2 1\n1 1 5\n", true)), "1>1:5 1>2:4 2>1:4 ");
  EXPECT_EQ(edges_of(graph_of(banner + "symmetric\n2 2 1\n2 1 3\n", true)), "1>2:3 2>1:3 ");
  EXPECT_EQ(read_graph(cpu(), io::Input(test::source_path("tests/linalg/seeds/csr.npz"))).name_of(0), "0");
}

// The middle line changes how the ids before and after it are kept.
TEST_F(GraphFilesTest, LongListsKeepTheirEdgesWhateverTheirIds) {
  std::mt19937 random(3);
  std::string start;
  for (int edge = 0; edge < 20'000; ++edge) {
    start += fmt::format("{} {}\n", 2 * (random() % 300), 2 * (random() % 300));
  }
  const auto sorted_edges = [&](const std::string& text) {
    const GraphFile graph = graph_of(text);
    std::map<std::string, double> edges;
    for (std::int64_t row = 0; row < graph.matrix.rows; ++row) {
      for (Offset entry = graph.matrix.offsets[row]; entry < graph.matrix.offsets[row + 1]; ++entry) {
        edges[graph.name_of(row) + " " + graph.name_of(graph.matrix.indices[entry])] =
            graph.matrix.values[entry];
      }
    }
    return edges;
  };
  for (const char* middle : {"0 1\n", "0 1999999999\n", "0 99999999999\n", "0 x\n"}) {
    const std::string text = fmt::format("{0}{1}{0}", start, middle);
    std::map<std::string, double> expected;
    for (std::size_t first = 0; first < text.size(); first = text.find('\n', first) + 1) {
      ++expected[text.substr(first, text.find('\n', first) - first)];
    }
    EXPECT_TRUE(sorted_edges(text) == expected) << middle;
  }
}

TEST_F(GraphFilesTest, ReadsMetis) {
  const auto metis = [&](const std::string& text) {
    return read_graph(cpu(), input(text, "a.GRAPH.gz"), true);
  };
  EXPECT_EQ(edges_of(metis("% c\n3 1\n3\n\n% c\n1\n\n")), "1>3:1 3>1:1 ");
  const GraphFile weighted = metis("2 1 111 2\n9 8 7 2 5\n9 8 7 1 5\n");
  EXPECT_EQ(edges_of(weighted), "1>2:5 2>1:5 ");
  expect_warning(weighted.warnings, "vertices are not used");
  expect_refusals({{"3 1\n2\n1\n", "cut off after 2 of its 3"},
                   {"3 1\n2\n3\n\n", "vertex 1 lists 2"},
                   {"2 1\n3\n1\n", "a.graph:2: a neighbour is 3"},
                   {"2 1\n2\n1\n1\n", "more than the 2 vertices"},
                   {"2 1 7\n2\n1\n", "binary digits"},
                   {"2 99999999999\n", "cannot hold"}},
                  "a.graph");
}

TEST_F(GraphFilesTest, ReadsTheWeightsOfVertices) {
  const auto weights = [&](const std::string& graph, const std::string& text) {
    return read_vertex_weights(input(text), graph_of(graph));
  };
  const std::vector<double> expected{0.5, 0, 3};
  EXPECT_EQ(weights("1 2\n2 3\n3 1\n", "# c\n3 1\n1 0.5\n3 2\n"), expected);
  EXPECT_EQ(weights("10 20\n20 30\n30 10\n", "vertex;weight\n10;0,5\n30;3\n"), expected);
  EXPECT_EQ(weights("a b,c\nc,d\n", "\"a b\",0.5\nd,3\n"), expected);
  EXPECT_THAT(error_of([&] { weights("1 2\n", "1 1\n0 1\n"); }),
              HasSubstr("a:2: the graph has no vertex '0'"));
  EXPECT_THAT(error_of([&] { weights("1 2\n", "1\n"); }), HasSubstr("expected a vertex and its weight"));
  EXPECT_THAT(error_of([&] { weights("1 2\n", "1 nan\n"); }), HasSubstr("not finite"));
}

}  // namespace
}  // namespace headrace::linalg
