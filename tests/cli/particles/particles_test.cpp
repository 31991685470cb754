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

class ParticlesCommand : public ShellTest {
 protected:
  ParticlesCommand() {
    for (const std::string name :
         {"Si.tersoff", "silicon.xyz", "waters.prmtop", "waters.rst7", "eight.csv"}) {
      write(name, read_file(source_path("examples/particles/" + name)));
    }
  }

  const std::string silicon = " silicon.xyz --potential Si.tersoff --device cpu --threads 1 ";
  const std::string water = " waters.prmtop --coordinates waters.rst7 --cutoff 0.6nm ";
};

TEST_F(ParticlesCommand, GivesTheEnergyInEachForceFieldsUnit) {
  const Json crystal(output_of(
      "headrace particles crystal --cells 2 | headrace particles energy - --potential Si.tersoff --json"));
  EXPECT_NEAR(crystal.number("energy") / 64, -4.6296, 1e-4);
  EXPECT_EQ(crystal.text("units"), "eV");
  const Json liquid(output_of("headrace particles energy" + water + "--pme --json -o forces.txt"));
  EXPECT_EQ(liquid.text("units"), "kcal/mol");
  EXPECT_TRUE(liquid.has("terms/background"));
  EXPECT_EQ(output_of("grep -vc '#' forces.txt"), "195\n");
}

TEST_F(ParticlesCommand, GoesOnFromTheLastStateOfAnotherRun) {
  const Json first(output_of("headrace particles md" + water + "--steps 10 -o first --json"));
  const Json second(
      output_of("headrace particles md waters.prmtop -c first/final.rst7 --cutoff 6 --steps 0 --json"));
  EXPECT_NEAR(second.number("total"), first.number("total"), 1e-3);
  EXPECT_GT(first.number("time"), 0);
  EXPECT_NEAR(std::stod(output_of("awk 'NR == 2 { print $2 }' first/final.rst7")), first.number("time"),
              1e-9);
  EXPECT_THAT(read("first/thermo.csv"),
              StartsWith("stage,step,time(ps),temperature(K),potential(kcal/mol),"));
  EXPECT_TRUE(
      fails_with(run("headrace particles md waters.prmtop -c first/final.rst7 -o first"), 2, "is an input"));
}

TEST_F(ParticlesCommand, RefusesWhatIsNotClear) {
  write("p.toml", "[[stage]]\nsteps = 5\n[[stage]]\ndt = 2\n");
  write("q.toml", "[[stage]]\nstep = 5\n");
  for (const auto& [flags, words] : {std::pair(silicon + "--dt 2", "a time with a unit"),
                                     {silicon + "--protocol p.toml", "p.toml:4: stage.2.dt is wrong"},
                                     {silicon + "--protocol q.toml", "did you mean 'steps'"},
                                     {silicon + "--gb hct", "AMBER topology"},
                                     {silicon + "--trajectory a.pdb", "must end in"},
                                     {silicon + "--trajectory silicon.xyz", "is an input"},
                                     {silicon + "--elements Ge", "which has Si"},
                                     {" silicon.xyz", "needs a potential"},
                                     {" waters.prmtop", "needs coordinates"},
                                     {water + "--cutoff 0.9", "write a unit"},
                                     {water + "--pme --gb obc2", "exclude each other"}}) {
    EXPECT_TRUE(fails_with(run("headrace particles md" + flags), 2, words));
  }
  EXPECT_EQ(run("headrace particles md" + silicon + "--minimise 2").status, 1);
}

TEST_F(ParticlesCommand, SavesACheckpointWhenItIsInterrupted) {
  const std::string line = "headrace particles md" + silicon + "--temperature 300 --seed 1 --json ";
  Process process = start("exec " + line + "--steps 1e9 -o broken");
  output_of("until [ \"$(cat broken/thermo.csv | wc -l)\" -gt 2 ]; do sleep 0.01; done");
  process.send(SIGINT);
  EXPECT_EQ(process.wait().status, 130);
  const std::string steps = "--steps $(($(tail -1 broken/thermo.csv | cut -d, -f2) + 200)) ";
  output_of(line + steps + "-o whole && " + line + steps + "-o broken --resume");
  EXPECT_TRUE(read("whole/final.data") == read("broken/final.data"));
}

TEST_F(ParticlesCommand, WritesTheSameUnderMpirun) {
  HEADRACE_NEED_OPEN_MPI();
  const std::string line = "headrace particles md" + silicon +
                           "--repeat 2,1,1 --temperature 2000 --seed 1 --steps 60 --skin 0.2 -o ";
  output_of(line + "one");
  output_of(on_ranks(3, line + "three"));
  EXPECT_TRUE(read("one/final.data") == read("three/final.data"));
}

TEST_F(ParticlesCommand, FollowsBodies) {
  const Finished finished = run("headrace particles nbody eight.csv --until 6.32591398 --plot a.png");
  EXPECT_THAT(finished.output, StartsWith("name,m,x,y,z,vx,vy,vz\na,1,0.970004"));
  EXPECT_THAT(finished.errors, HasSubstr("relative error of"));
  const Json cluster(
      output_of("headrace particles plummer 200 | headrace particles nbody - --until 0.1 --dt 0.001 "
                "--softening 0.05 --precision single --json"));
  EXPECT_EQ(cluster.number("steps"), 100);
  EXPECT_LT(cluster.number("energy_error"), 1e-5);
  EXPECT_TRUE(fails_with(run("headrace particles nbody eight.csv --until 1 --algorithm leapfrog"), 2,
                         "needs a step"));
}

}  // namespace
}  // namespace headrace::test
