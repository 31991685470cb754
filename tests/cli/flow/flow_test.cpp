#include <gmock/gmock.h>

#include <csignal>
#include <string>

#include "cli/json.hpp"
#include "cli/mpirun.hpp"
#include "cli/shell.hpp"

namespace headrace::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class FlowCommand : public ShellTest {
 protected:
  FlowCommand() {
    for (const std::string name : {"cavity.toml", "gully.asc", "slab.json", "plate.npy"}) {
      write(name, read_file(source_path("examples/flow/" + name)));
    }
  }

  const std::string cavity =
      " cavity.toml --set grid.cells=[16,16] --set fluid.viscosity=0.02 --device cpu --threads 1 ";
  const std::string flood = "headrace flow flood --dem gully.asc --manning 0.04 --device cpu --threads 1 ";
};

TEST_F(FlowCommand, StepsSeveralFields) {
  const std::string swap = "headrace flow stencil --expr 'u = v; v = u' ";
  output_of("headrace flow stencil plate.npy --expr '2 * u' -o twice.npy");
  output_of(swap + "plate.npy --field v=twice.npy --steps 3 -o out.npy --folder run --probe 0,8");
  EXPECT_TRUE(read("out.npy") == read("twice.npy"));
  EXPECT_THAT(read("out.v.npy"), testing::EndsWith(read("plate.npy").substr(128)));
  EXPECT_EQ(read("run/probes.csv"), "step,u_0_8,v_0_8\n0,100,200\n1,200,100\n2,100,200\n3,200,100\n");
  EXPECT_TRUE(fails_with(run("headrace flow stencil plate.npy --expr '1e30 * u' --steps 2 -o no.npy"), 1,
                         "ceased to be finite"));
  EXPECT_TRUE(
      fails_with(run("head -c 500 plate.npy | headrace flow stencil - --expr u -o no.npy"), 2, "cut off"));
  EXPECT_TRUE(fails_with(run("headrace flow stencil plate.npy --expr u -o plate.npy"), 2, "input"));
  EXPECT_THAT(files(), testing::Not(testing::Contains("no.npy")));
}

TEST_F(FlowCommand, SamplesTheCavity) {
  write("points.csv", "y;x\r\n1;0,5\r\n0,5;0,5\r\n");
  for (const std::string solver : {"lbm", "incompressible"}) {
    const Json figures(output_of(
        fmt::format("headrace flow {}{}--set time.end=2 --sample points.csv -o out --plot out/a.svg --json",
                    solver, cavity)));
    EXPECT_EQ(figures["time"], "2.0");
    EXPECT_THAT(read("out/samples.csv"), testing::ContainsRegex("^x,y,u,v,p\n0.5,1,1,0,.*\n0.5,0.5,-0.[12]"));
    EXPECT_THAT(read("out/a.svg"), HasSubstr("Speed at t = 2"));
  }
  EXPECT_TRUE(fails_with(run("headrace flow lbm cavity.toml --set fluid.viscocity=1"), 2,
                         "did you mean 'fluid.viscosity'"));
  EXPECT_TRUE(fails_with(run("headrace flow lbm cavity.toml -o new --resume"), 2, "no checkpoint"));
}

TEST_F(FlowCommand, GoesOnAfterAnInterrupt) {
  const std::string line = flood + "--inflow 200,560=20 --edges free --gauge 200,400 --gauge-every 1 --json ";
  Process first = start("exec " + line + "--until 100d -o broken");
  output_of("until [ \"$(cat broken/gauges.csv 2>/dev/null | wc -l)\" -gt 5 ]; do sleep 0.01; done");
  first.send(SIGINT);
  EXPECT_EQ(first.wait().status, 130);
  EXPECT_TRUE(fails_with(run(line + "--until 1 -o broken"), 2, "resume it"));
  const std::string end = std::to_string(std::stoi(output_of("wc -l < broken/gauges.csv")) + 20);
  output_of(line + "-o broken --resume --until " + end);
  output_of(line + "-o whole --until " + end);
  EXPECT_EQ(run("diff -r broken whole").status, 0);
  EXPECT_TRUE(fails_with(run(line + "-o broken --resume --rain 1mm/h --until 1d"), 2, "other inputs"));
  EXPECT_TRUE(fails_with(run("truncate -s -9 whole/checkpoint; " + line + "-o whole --resume --until 1d"), 2,
                         "damaged"));
}

TEST_F(FlowCommand, ResumesTheFirstFormat) {
  const std::filesystem::path stored = source_path("tests/flow/format1");
  for (const auto& [name, line, table] :
       {std::tuple("flood", flood + "--level 505 --stage south=506 --gauge 200,50 --until 8", "balance.csv"),
        {"lbm", "headrace flow lbm" + cavity + "--set time.end=0.4", "history.csv"},
        {"incompressible", "headrace flow incompressible" + cavity + "--set time.end=0.4", "history.csv"}}) {
    output_of(fmt::format("mkdir {0} && gzip -dc '{1}/{0}.gz' > {0}/checkpoint", name, stored.string()));
    EXPECT_NEAR(Json(output_of(fmt::format("{} -o {} --resume --json", line, name))).number("max_speed"),
                Json(output_of(line + " --json")).number("max_speed"), 1e-5)
        << name;
    EXPECT_THAT(read(fmt::format("{}/{}", name, table)), HasSubstr("\n0,"));
  }
}

TEST_F(FlowCommand, StartsAFloodFromAnothersEnd) {
  output_of(flood + "--level 505 --east-velocity -1 --north-velocity 2 --until 2 -o first");
  const std::string again = flood + "--depth first/depth.tif --until 0.01 --json";
  EXPECT_LT(Json(output_of(again)).number("max_speed"), 0.1);
  EXPECT_GT(Json(output_of(again + " --east-velocity first/u.tif --north-velocity first/v.tif"))
                .number("max_speed"),
            1.5);
}

TEST_F(FlowCommand, RefusesAFloodThatIsNotClear) {
  write("small.asc", "ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 10\n1\n");
  write("degrees.asc", "ncols 2\nnrows 1\nxllcorner 11\nyllcorner 47\ncellsize 0.0003\n800 812\n");
  write("back.csv", "0,1,\n9,2,\n5,3,\n");
  write("wide.csv", "0,1,7\n9,2,7\n");
  write("word.csv", "t,q\nca. 0,1\n9,2\n");
  write("sheet.csv", "0,1\n#REF!,1\n9,2\n");
  write("cfs.csv", "Time (h),Flow (cfs)\n0,0\n1,100\n");
  write("hourly.csv", "time,m3/h\n0,0\n1,100\n");
  write("bare.csv", "n/a,1\n9,2\n");
  for (const auto& [flags, words] :
       {std::pair("--rain 10mm/h", "edges must be said"),
        {"--rain 10 --edges free", "with a unit"},
        {"--depth small.asc", "small.asc"},
        {"--east-velocity small.asc", "small.asc"},
        {"--dem degrees.asc", "degrees"},
        {"--inflow west=back.csv --edges free", "back.csv:3: the times must rise"},
        {"--stage west=wide.csv", "wide.csv:1: a series has just two columns"},
        {"--stage west=word.csv", "word.csv:2: 'ca. 0' in column 't' is not a number"},
        {"--stage west=bare.csv", "bare.csv:1: the time or the value is missing"},
        {"--stage west=sheet.csv", "sheet.csv:2: '#REF!'"},
        {"--inflow west=cfs.csv --edges free", "'Flow (cfs)' has another unit"},
        {"--inflow west=hourly.csv --edges free", "another unit"},
        {"--edge south:900:990=free", "has no cell"},
        {"--stage up=1", "not one of west"},
        {"--inflow west:900:990=1 --edges free", "has no cell"}}) {
    EXPECT_TRUE(fails_with(run(flood + "--until 1min " + flags), 2, words));
  }
}

TEST_F(FlowCommand, TakesTheUnitOfTimeFromASeries) {
  write("minutes.csv", "Gauge 12 2019\nTime (min),Flow/Discharge (m3/s)\n0,0\n0.5,4\n1,0\n");
  const Json figures(run(flood + "--inflow 200,560=minutes.csv --edges wall --until 70 --json").output);
  EXPECT_NEAR(figures.number("inflow"), 120, 1e-9);
}

TEST_F(FlowCommand, WarnsOfWhatHasNoEffect) {
  write("late.csv", "1700000000,1\n1700000100,0\n");
  write("gap.asc", "ncols 3\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 10\nnodata_value -9\n2 1 -9\n");
  const std::string lbm = "headrace flow lbm" + cavity + "--set time.end=0.2 --set output.";
  for (const auto& [line, words] : std::vector<std::pair<std::string, std::string>>{
           {flood + "--inflow 200,560=late.csv --edges wall --until 1", "after the end"},
           {flood + "--level 505 --gauge 200,50 --until 1", "give -o"},
           {flood + "--dem gap.asc --inflow 15,5=1 --edge west=free --until 30", "cells without data"},
           {flood + "--depth 5 --infiltration 1mm/h --precision single --until 1", "use double"},
           {"cat slab.json | headrace flow debris --dem gully.asc --release - --mu 5", "has not moved"},
           {lbm + "average_from=1", "no means"},
           {lbm + "every=0.1 --set output.fields_every=0.01", "lower output.every"}}) {
    const auto outcome = run(line);
    EXPECT_EQ(outcome.status, 0) << line;
    EXPECT_THAT(outcome.errors, HasSubstr(words));
  }
  EXPECT_TRUE(
      fails_with(run("headrace flow debris --dem gully.asc --release slab.json --mu 0.2 --entrainment 1"), 2,
                 "needs --erodible"));
  EXPECT_EQ(run(flood + "--level 505 --gauge 200,50 --until 1 -o kept").errors, "");
}

TEST_F(FlowCommand, KeepsTheMapsPlaceAndReadsShapefiles) {
  if (run("command -v gdal_translate ogr2ogr").status != 0) {
    GTEST_SKIP() << "there is no GDAL";
  }
  output_of(
      "gdal_translate -q -a_srs EPSG:31287 gully.asc dem.tif && ogr2ogr -a_srs EPSG:31287 slab.shp "
      "slab.json");
  const std::string line =
      "headrace flow debris --dem dem.tif --friction samosat --until 2 --json --release ";
  const Json figures(output_of(line + "slab.shp -o out"));
  EXPECT_EQ(figures["volume_initial"], Json(output_of(line + "slab.json"))["volume_initial"]);
  EXPECT_THAT(output_of("gdalinfo out/peak_pressure.tif"),
              testing::AllOf(HasSubstr("Austria Lambert"), HasSubstr("Origin = (0.0")));
  EXPECT_TRUE(fails_with(run("truncate -s -20 slab.shp; " + line + "slab.shp"), 2, "cut off"));
  EXPECT_TRUE(fails_with(run("rm slab.shx; " + line + "slab.shp"), 2, ".shx"));
}

TEST_F(FlowCommand, IsTheSameUnderMpirun) {
  HEADRACE_NEED_OPEN_MPI();
  for (const std::string& line : {flood + "--level 503 --inflow 200,300=20 --edges free --until 20",
                                  "headrace flow lbm" + cavity + "--set time.end=0.5",
                                  "headrace flow incompressible" + cavity + "--set time.end=0.5"}) {
    const Json shared(output_of(on_ranks(3, line + " --json")));
    EXPECT_EQ(shared["ranks"], "3");
    EXPECT_NEAR(shared.number("max_speed"), Json(output_of(line + " --json")).number("max_speed"), 1e-12);
  }
  EXPECT_THAT(run(on_ranks(2, "headrace flow stencil plate.npy --expr '1e30 * u' --steps 2 --json")).errors,
              StartsWith("headrace: error: u ceased"));
}

}  // namespace
}  // namespace headrace::test
