// Matrices and vectors in files.
#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <map>
#include <random>

#include "headrace/io/npy.hpp"
#include "linalg/files_support.hpp"

namespace headrace::linalg {
namespace {

using test::error_of;
using testing::HasSubstr;
using Values = std::vector<double>;

std::string market(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix " + kind + "\n" + body;
}

std::string general(const std::string& body) {
  return market("coordinate real general", body);
}

std::string boeing(const std::string& type_and_sizes, const std::string& formats, const std::string& body) {
  return "Title\n 3 1 1 1\n" + type_and_sizes + "\n" + formats + "\n" + body;
}

/// Written by SciPy or NumPy, if it is binary.
std::string seed(const std::string& name) {
  return test::read_file(test::source_path("tests/linalg/seeds/" + name));
}

struct Reference {
  const char* name;
  std::int64_t rows;
  std::size_t entries;
  double times_ones;
  double times_ramp;
};

void expect_reference(const SparseMatrix<double>& matrix, const Reference& reference) {
  SCOPED_TRACE(reference.name);
  ASSERT_EQ(matrix.rows, reference.rows);
  EXPECT_EQ(matrix.values.size(), reference.entries);
  double ones = 0;
  double ramp = 0;
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    double sum = 0;
    double weighted = 0;
    for (Offset entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      sum += matrix.values[entry];
      weighted += matrix.values[entry] * (matrix.indices[entry] + 1.0) / matrix.rows;
    }
    ones += sum * sum;
    ramp += weighted * weighted;
  }
  EXPECT_NEAR(std::sqrt(ones) / reference.times_ones, 1, 1e-11);
  EXPECT_NEAR(std::sqrt(ramp) / reference.times_ramp, 1, 1e-11);
}

TEST_F(FilesTest, RealMatricesGiveSciPysProducts) {
  const std::filesystem::path folder = test::data_path("linalg");
  HEADRACE_NEED_DATA(folder);
  const std::vector<Reference> references{
      {"bcsstk13.mtx.gz", 2003, 83883, 2.373720172033e+12, 1.715072546812e+12},
      {"1138_bus.mtx.gz", 1138, 4054, 1.460031208153e+03, 3.338657106545e+04},
      {"lund_a.rsa", 147, 2449, 1.980682262452e+09, 1.057060899196e+09},
      {"lund_b.mtx", 147, 2441, 1.917068972995e+04, 1.026641384306e+04},
      {"ELSES_MATRIX_BNZ30_A.mtx", 30, 576, 8.830390117455e+00, 4.800311014223e+00},
      {"ELSES_MATRIX_BNZ30_B.mtx", 30, 576, 9.380129679112e+00, 5.170046896251e+00},
      {"bcsstk02_array.mtx.gz", 66, 4356, 7.949363663524e+03, 4.586265129714e+03},
      {"hangGlider_2.mtx.gz", 1647, 14754, 1.242162510218e+04, 3.652420617711e+02},
      {"sherman5.mtx.gz", 3312, 20793, 4.382910387362e+03, 1.737991131436e+03},
      {"pores_1.mtx", 30, 180, 2.633561375026e+07, 9.191387718446e+06},
      {"matr33.txt", 9, 63, 1.639991547758e+01, 8.695518025194e+00},
      {"utm300.rua.gz", 300, 3155, 1.190560280721e+01, 7.094118071348e+00},
      {"west0479.rua.gz", 479, 1910, 7.055747575316e+05, 3.505997815177e+05},
      {"plskz362.mtx", 362, 1760, 2.387967747136e+00, 1.698175940334e+00},
      {"plskz362.rb", 362, 1760, 2.387967747136e+00, 1.698175940334e+00},
      {"Ragusa16.mtx", 24, 81, 3.269556544854e+01, 1.686820850990e+01},
      {"Erdos971.mtx", 472, 2628, 1.890290982891e+02, 9.900560893405e+01},
  };
  for (const Reference& reference : references) {
    const MatrixFile file = read_matrix(cpu(), io::Input(folder / reference.name));
    expect_reference(file.matrix, reference);
    EXPECT_EQ(file.warnings, std::vector<std::string>{}) << reference.name;
  }
  EXPECT_EQ(read_matrix(cpu(), io::Input(folder / "matr33.txt")).block, 3);
  EXPECT_EQ(read_matrix(cpu(), io::Input(folder / "utm300.rua.gz")).right_hand_sides.value().rows, 300);
  EXPECT_EQ(read_dense(cpu(), io::Input(folder / "rhs3.txt")).values.at(0), -4.48332e-07);
  EXPECT_EQ(read_dense(cpu(), io::Input(folder / "ELSES_MATRIX_BNZ30_ev.txt")).values.at(30),
            -1.121921212197622);
}

TEST_F(FilesTest, ReadsEveryRealKindOfMatrixMarket) {
  expect_matrix(general("2 3 3\n1 3 1.5\n2 1 -2\n1 3 1\n"), {{0, 0, 2.5}, {-2, 0, 0}});
  expect_matrix(general("0 0 0\n"), {});
  expect_matrix(market("coordinate pattern symmetric", "2 2 2\n2 1\n2 2\n"), {{0, 1}, {1, 1}});
  expect_matrix(market("coordinate double hermitian", "2 2 1\n1 2 3\n"), {{0, 3}, {3, 0}});
  expect_matrix(market("coordinate integer skew-symmetric", "2 2 2\n2 1 3\n1 1 0\n"), {{0, -3}, {3, 0}});
  expect_matrix(market("coordinate unsigned-integer symmetric", "3 3 2\n2 1 3\n2 3 4\n"),
                {{0, 3, 0}, {3, 0, 4}, {0, 4, 0}});
  expect_matrix(market("array real general", "2 3\n1\n2\n3\n4\n5\n6\n"), {{1, 3, 5}, {2, 4, 6}});
  expect_matrix(market("array real symmetric", "2 2\n1\n2\n3\n"), {{1, 2}, {2, 3}});
  expect_matrix(seed("array.mtx"), {{0, -1, 2}, {1, 0, -3}, {-2, 3, 0}});
  const MatrixFile dense = matrix_of(market("array real general", "2 1\n0\n2\n"));
  EXPECT_TRUE(dense.dense);
  EXPECT_EQ(dense.matrix.values, Values{2});
  EXPECT_EQ(dense.format, "Matrix Market array real general");
  EXPECT_EQ(matrix_of(seed("coordinate.mtx")).block, 2);
  expect_warning(matrix_of(general("% ISTL_STRUCT blocked 2 2\n3 3 0\n")).warnings,
                 "blocks of 2 x 2 are not used");
}

TEST_F(FilesTest, ReadsMatrixMarketAsPeopleSaveIt) {
  const std::string text =
      "\n%MATRIXMARKET Matrix Coordinate REAL General\r\n%\r\n\r\n 2\t2 4 \r1 1 +1.5D+01 % why\n"
      "% between\n\n2 1.0e0 .5\n1 2 2.5-101\n2 2 1e-999\n\n";
  const Rows rows{{15, 2.5e-101}, {0.5, 0}};
  expect_matrix(text, rows);
  expect_matrix("\xEF\xBB\xBF" + text, rows);
  std::string wide = "\xFF\xFE";
  for (const char character : text) {
    wide += {character, '\0'};
  }
  expect_matrix(wide, rows);
  expect_warning(matrix_of(general("1 1 1\n1 1 2.5")).warnings, "may be cut off");
}

TEST_F(FilesTest, RefusesBadMatrixMarket) {
  expect_refusals({
      {market("coordinate complex general", "1 1 1\n1 1 1 2\n"), "a:1: the matrix is complex"},
      {market("coordinate real symmetric", "3 3 2\n3 1 1\n1 3 1\n"), "both (3, 1) and (1, 3)"},
      {market("coordinate real symmetric", "3 2 0\n"), "must be square"},
      {market("coordinate real skew-symmetric", "2 2 1\n2 2 1\n"), "a:3: a skew-symmetric matrix has zeros"},
      {market("coordinate integer general", "2 2 1\n2 2 1.5\n"), "announces integers"},
      {market("coordinate pattern general", "2 2 1\n2 2 1\n"), "extra field"},
      {market("coordinate real lower", ""), "symmetry must be"},
      {market("array pattern general", "1 1\n"), "cannot be a pattern"},
      {market("array real general", "2 1\n1 2\n"), "a:3: the line has 2 numbers"},
      {market("array real general", "1 1\n1\n2\n"), "a:4: there are more than"},
      {market("array real general", "2000000000 2000000000\n"), "cut off"},
      {general(""), "cut off before the line of sizes"},
      {general("2 2 2\n1 1 1\n"), "cut off after 1 of the 2"},
      {general("2 2 1\n1 1\n"), "a:3: a value is missing"},
      {general("2 2 1\n1 1 1\n%\n2 2 1\n"), "a:5: there are more than the 1"},
      {general("2 2 1\n0 1 1\n"), "a:3: the row is 0"},
      {general("2 2 1\n1 3 1\n"), "a:3: the column is 3"},
      {general("2 2 1\n18446744073709551617 1 1\n"), "expected the row"},
      {general("2 2 1\n1 1 1 2\n"), "complex"},
      {general("2 2 1\n1 1 nan\n"), "not finite"},
      {general("2 2 1\n1 1 1e999\n"), "not finite"},
      {general("2 2 1\n1 1 1e\n"), "not a number"},
      {general("2 2 1\n1 1 1,5\n"), "decimal point"},
      {general("2 2 2\n2 1 1e308\n2 1 1e308\n"), "(2, 1) comes to inf"},
      {general("2000000001 1 0\n"), "from 0 to 2000000000"},
      {general("2 2 9223372036854775807\n"), "cannot hold"},
      {"", "empty"},
      {"\xEF\xBB\xBF\xEF\xBB\xBF\xFF\xFE\n\n", "byte-order marks"},
      {std::string("\1\0\2", 3), "neither text"},
  });
  expect_refusals({{"2 2 1\n1 1 1\n", "must begin with"}}, "a.mtx.gz");
}

TEST_F(FilesTest, RefusesWhatMemoryCannotHoldWithItsSize) {
  EXPECT_THAT(error_of<MemoryError>([&] { matrix_of(general("2000000000 1 0\n")); }), HasSubstr("14.9 GiB"));
  EXPECT_THAT(error_of<MemoryError>([&] { dense_of(general("65536 65536 0\n")); }),
              HasSubstr("65536 x 65536 it needs 32"));
}

TEST_F(FilesTest, RoundsRealsAsTheCLibraryDoes) {
  std::vector<std::string> words{"9007199254740993",
                                 "9007199254740993.0",
                                 "9007199254740995e0",
                                 "1e23",
                                 "4.9e-324",
                                 "1.7976931348623157e308",
                                 "0.00000000000000000000012345",
                                 "18446744073709551616",
                                 "1.e2",
                                 "1e00005",
                                 "9999999999999999999",
                                 "0e400"};
  std::mt19937_64 random(1);
  for (int index = 0; index < 50'000; ++index) {
    const std::string digits = std::to_string(random() >> (random() % 64));
    const std::size_t point = 1 + random() % digits.size();
    const std::string exponent =
        index % 3 == 0 ? "" : fmt::format("e{}", static_cast<int>(random() % 560) - 280);
    words.push_back(fmt::format("{}{}{}{}{}", index % 2 == 0 ? "-" : "", digits.substr(0, point),
                                index % 7 == 0 ? "" : ".", digits.substr(point), exponent));
  }
  std::string text;
  for (const std::string& word : words) {
    text += word + "\n";
  }
  const Values values = dense_of(text).values;
  ASSERT_EQ(values.size(), words.size());
  for (std::size_t index = 0; index < words.size(); ++index) {
    ASSERT_EQ(values[index], std::strtod(words[index].c_str(), nullptr)) << words[index];
  }
}

TEST_F(FilesTest, AddsDuplicatesInTheFilesOrderOnAnyNumberOfThreads) {
  constexpr Index size = 200'000;
  constexpr int count = 90'000;
  std::mt19937 random(2);
  std::map<std::pair<Index, Index>, double> sums;
  std::string text = market("coordinate real symmetric", fmt::format("{0} {0} {1}\n", size, count));
  for (int entry = 0; entry < count; ++entry) {
    // In turn: a band, long rows with many duplicates, and anywhere.
    const auto row =
        static_cast<Index>(entry < count / 3 ? 3 * entry : random() % (entry < count * 2 / 5 ? 60 : size));
    const auto column =
        static_cast<Index>(entry < count / 3 ? row - random() % std::min(row + 1, 3) : random() % (row + 1));
    const double value = std::ldexp(static_cast<double>(random()), static_cast<int>(random() % 60) - 60);
    text += fmt::format("{} {} {}\n", row + 1, column + 1, value);
    sums[{column, row}] = sums[{row, column}] += value;
  }
  SparseMatrix<double> expected{.rows = size, .columns = size, .offsets = std::vector<Offset>(size + 1)};
  for (const auto& [place, sum] : sums) {
    expected.indices.push_back(place.second);
    expected.values.push_back(sum);
    ++expected.offsets[place.first + 1];
  }
  for (Index row = 0; row < size; ++row) {
    expected.offsets[row + 1] += expected.offsets[row];
  }
  for (const int threads : {1, 2, 5}) {
    // With that limit there is no room to group the entries first.
    Context context(
        {.device = Device::cpu(), .threads = threads, .max_memory = threads == 2 ? 6'000'000 : 0});
    EXPECT_TRUE(are_equal(read_matrix(context.cpu(), input(text)).matrix, expected)) << threads;
    context.options().cancellation.request();
    EXPECT_THROW(read_matrix(context.cpu(), input(text)), Cancelled);
  }
}

TEST_F(FilesTest, TripletsKeepZerosAndStayWithinTheMatrix) {
  const std::vector<Triplet> triplets{{1, 2, 1}, {1, 0, 5}, {1, 2, -1}};
  EXPECT_TRUE(are_equal(from_triplets(cpu(), 3, 3, view_of(triplets)), {3, 3, {0, 0, 2, 2}, {0, 2}, {5, 0}}));
  EXPECT_THAT(error_of([&] { from_triplets(cpu(), 3, 2, view_of(triplets)); }), HasSubstr("(1, 2)"));
  EXPECT_THROW(from_triplets(cpu(), -1, 2, {}), InputError);
}

TEST_F(FilesTest, ReadsHarwellBoeingByItsFormats) {
  const MatrixFile file = matrix_of(seed("fields.rua"));
  EXPECT_EQ(rows_of(file.matrix), (Rows{{1, 0}, {-20, 3e-101}}));
  EXPECT_EQ(file.right_hand_sides.value().values, (Values{1.5, -2.5}));
  EXPECT_EQ(file.format, "Harwell-Boeing RUA");
  expect_matrix(boeing("psa 2 2 2 0", "(2I2) (26I1)", " 1 3\n 3\n12\n"), {{1, 1}, {1, 0}});
  expect_matrix(boeing("IZA 2 2 1 0", "(3I2) (3I2) (3I2)", " 1 2 2\n 2\n-7\n"), {{0, 7}, {-7, 0}});
  const auto column = [](const std::string& format, const std::string& values) {
    return boeing("RRA 2 1 2", "(2I2) (2I2) " + format, " 1 3\n 1 2\n" + values + "\n");
  };
  expect_matrix(column("(1P2E8.2)", "   25.001.00E 01"), {{2.5}, {10}});
  expect_matrix(column("(-1P,2F5.2)", "  125 -1.5"), {{12.5}, {-15}});
  expect_matrix(column("(2ES9.1E3)", " 1.0E+002-2.0E-001  CARD 7"), {{100}, {-0.2}});
  expect_matrix(column("( 2(1X, G4.1) )", "  1.5 -2.5"), {{1.5}, {-2.5}});
  expect_matrix(column("(2E8.1)", "-1.0E+00 0.     "), {{-1}, {0}});
  const MatrixFile narrow = matrix_of(column("(3E9.1)", " 1.0E+00 2.0E+00"));
  EXPECT_EQ(narrow.matrix.values, (Values{1, 2}));
  expect_warning(narrow.warnings, "declared width");
}

TEST_F(FilesTest, RefusesBadHarwellBoeing) {
  const std::string formats = "(3I2) (3I2) (3E8.1)";
  expect_refusals({
      {boeing("CUA 2 2 1 0", formats, ""), "complex"},
      {boeing("RSE 2 2 1 0", formats, ""), "elemental"},
      {boeing("RUA 2 2 1 0", "(3I2) (3I2) (3A8)", ""), "'(3A8)' is not understood"},
      {boeing("RUA 2 2 1 0", "(3I2) (3I2)", ""), "should have 3"},
      {boeing("RUA 2 2 99999999999 0", formats, ""), "cannot hold"},
      {boeing("RUA 2 2 1 0", formats, " 1 3 2\n"), "a:5: column pointer 2 is 3"},
      {boeing("RUA 2 2 1 0", formats, " 1 2 2\n 3\n"), "a:6: a row is 3"},
      {boeing("RUA 2 2 1 0", formats, " 1 2 2\n 1 2\n"), "more row indices"},
      {boeing("RUA 2 2 1 0", formats, " 1 2 2\n 1\n"), "cut off in the values"},
      {boeing("RUA 2 2 1 0", formats, " 1 2 2\n 1\n 1.0E+0"), "cut off in the values"},
      {boeing("RUA 2 2 1 0", formats, " 1 2 2\n 1\n     NaN\n"), "not finite"},
      {boeing("RZA 2 2 1 0", formats, " 1 2 2\n 1\n 1.0E+00\n"), "zeros on its diagonal"},
      {boeing("PSA 2 2 2 0", formats, " 1 2 3\n 2 1\n"), "both (2, 1) and (1, 2)"},
  });
}

TEST_F(FilesTest, ReadsOctavesText) {
  expect_matrix(seed("octave.txt"), {{4, 0, 0}, {0, 0, 0.5}});
  expect_matrix("# name: A\n# type: matrix\n# rows: 2\n# columns: 2\n 1 2\n 3 4\n\n", {{1, 2}, {3, 4}});
  expect_refusals({{"# name: A\n# type: sparse complex matrix\n", "'sparse complex matrix'"}});
}

std::uint32_t checksum_of(std::string_view bytes) {
  std::uint32_t sum = ~0U;
  for (const unsigned char byte : bytes) {
    sum ^= byte;
    for (int bit = 0; bit < 8; ++bit) {
      sum = (sum >> 1) ^ (sum % 2 * 0xEDB88320);
    }
  }
  return ~sum;
}

/// SciPy's uncompressed archive with one element of an array changed, and a checksum that agrees.
std::string with_index(const std::string& array, std::size_t element, char value) {
  std::string archive = seed("csr.npz");
  const std::size_t checksum = archive.rfind(array) - 30;
  const std::size_t start = archive.find(io::npy_signature, archive.find(array));
  archive[archive.find('\n', start) + 1 + 4 * element] = value;
  const std::uint32_t sum =
      checksum_of(archive.substr(start, io::load<std::uint32_t>(&archive[checksum + 8])));
  return archive.replace(checksum, 4, std::bit_cast<std::array<char, 4>>(sum).data(), 4);
}

TEST_F(FilesTest, ReadsSciPysArchives) {
  for (const std::string format : {"csr", "csc", "coo", "bsr", "dia"}) {
    const MatrixFile file = matrix_of(seed(format + ".npz"));
    EXPECT_EQ(rows_of(file.matrix), (Rows{{1, 2, 0, 0}, {0, 3, 0, 0}, {0, 0, 0, 4}, {5, 0, 6, 7}})) << format;
    EXPECT_EQ(file.matrix.values.size(), format == "bsr" ? 12 : 7);
    EXPECT_EQ(file.block, format == "bsr" ? 2 : 1);
  }
  expect_matrix(with_index("indices.npy", 4, 3), {{1, 2, 0, 0}, {0, 3, 0, 0}, {0, 0, 0, 4}, {0, 0, 6, 12}});
  expect_refusals({{with_index("indices.npy", 1, 4), "indices[1] is 4"},
                   {with_index("indptr.npy", 1, 6), "'indptr' must have 5 elements that rise"},
                   {seed("csr.npz").substr(0, 900), "cut off"},
                   {"PK\5\6" + std::string(18, '\0'), "neither a sparse matrix"}});
}

TEST_F(FilesTest, ReadsNumPysArrays) {
  const std::string bytes = seed("stack.npy");
  const DenseMatrix stack = dense_of(bytes);
  EXPECT_TRUE(stack.stacked && stack.count == 2 && stack.rows == 2 && stack.columns == 3);
  EXPECT_EQ(stack.values, (Values{0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11}));
  const auto header = [](std::vector<std::int64_t> shape, io::NumberType type = io::NumberType::int8) {
    return io::format_npy_header({type, std::endian::big, false, std::move(shape)});
  };
  expect_matrix(header({2, 3}) + "\1\2\3\4\5\xFF", {{1, 2, 3}, {4, 5, -1}});
  expect_refusals({{bytes, "a stack of 2"},
                   {bytes.substr(0, bytes.size() - 1), "cut off"},
                   {bytes + "x", "bytes after"},
                   {std::string(bytes).replace(bytes.find("f4"), 2, "c8"), "complex"},
                   {header({1}, io::NumberType::float32) + "\x7F\xC1\1\1", "(0, 0) is nan"},
                   {header({1LL << 40, 1LL << 40}), "cannot hold"},
                   {header({1, 1, 1, 1}) + "x", "4 dimensions"}});
}

TEST_F(FilesTest, ReadsTablesAndVectors) {
  for (const char* text : {"1.5\n-2\n3\n", "# b\nvalue\n1.5D0 \n\n-2\r\n3", "1,5\n-2\n3\n",
                           "\"1.5\",\n\"-2\",\n3,\n", "\"\",\"x\"\n\"1\",1.5\n\"2\",-2\n\"3\",3\n"}) {
    EXPECT_EQ(dense_of(text).values, (Values{1.5, -2, 3})) << text;
  }
  for (const char* text : {"1 2\n3 4\n", "1,2\n3,4\n", "a;b\n1;2,0\n3;4\n"}) {
    const DenseMatrix table = dense_of(text);
    EXPECT_TRUE(table.columns == 2 && table.values == (Values{1, 3, 2, 4})) << text;
  }
  EXPECT_EQ(dense_of(general("2 2 1\n1 2 5\n")).values, (Values{0, 0, 5, 0}));
  const std::vector<Refusal> refusals{{"1 2\n3\n", "a:2: the line has 1 number"},
                                      {"NA\n1\n", "a:1: 'NA'"},
                                      {"1\n#N/A\n", "a:2: '#N/A'"},
                                      {"about 1.5\n2\n", "a:1: 'about'"},
                                      {"1,2,3\n4,,6\n", "column 2 is missing"},
                                      {"1,5\n2,5\n3,5\n", "decimals or a second column"},
                                      {"1+2j\n", "complex"},
                                      {"some words\n", "no rows of numbers"}};
  for (const Refusal& refusal : refusals) {
    EXPECT_THAT(error_of([&] { dense_of(refusal.text); }), HasSubstr(refusal.message));
  }
}

TEST_F(FilesTest, WritesWhatItReadsBack) {
  const test::TemporaryDirectory folder;
  const auto write = [&](const std::string& name, const DenseMatrix& matrix, bool single = false) {
    io::Output output(folder / name);
    write_dense(cpu(), output, matrix, dense_format_of(name), single);
    output.commit();
    return test::read_file(folder / name);
  };
  DenseMatrix large{.rows = 9001, .columns = 3};
  for (int index = 0; index < 3 * 9001; ++index) {
    large.values.push_back(std::tan(index));
  }
  for (const char* name : {"a.txt", "a.MTX.gz", "a.npy"}) {
    const DenseMatrix back = dense_of(write(name, large));
    EXPECT_TRUE(back.columns == 3 && back.values == large.values) << name;
  }
  const DenseMatrix stack{
      .rows = 2, .columns = 2, .count = 2, .stacked = true, .values = {1, 2, 3, 4, 5, 6, 7, 1.0 / 3}};
  EXPECT_EQ(write("b.txt", stack, true), "1 3\n2 4\n\n5 7\n6 0.33333334\n");
  EXPECT_EQ(dense_of(write("b.npy", stack)).values, stack.values);
  EXPECT_THAT(error_of([&] { write("b.mtx", stack); }), HasSubstr("holds one matrix"));
  const DenseMatrix vector{.rows = 2, .columns = 1, .values = {0.1, -2}};
  EXPECT_EQ(write("c.mtx", vector), market("array real general", "2 1\n0.1\n-2\n"));
  EXPECT_THAT(write("c.npy", vector, true), HasSubstr("f4', 'fortran_order': False, 'shape': (2,)"));
}

}  // namespace
}  // namespace headrace::linalg
