#include <cstdlib>

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

constexpr const char* kFall = R"(
[world]
dt = 0.5
substeps = 1
steps = 2
gravity = [0, -8, 0]
[[bodies]]
position = [1, 0, 0]
[[bodies]]
velocity = [0.1, 0, 0]
)";

/// Runs the program in a folder of its own.
struct Shell : TempFolder {
  int status = 0;
  std::string out;
  std::string err;

  Shell& run(const std::string& arguments, const std::string& before = "") {
    setenv("FOLDER", path().c_str(), 1);
    setenv("PROGRAM", FIELDSTEP_PROGRAM, 1);
    const std::string command =
        "cd \"$FOLDER\" && " + before + " \"$PROGRAM\" >out 2>err " + arguments;
    const int result = std::system(command.c_str());
    REQUIRE(WIFEXITED(result));
    status = WEXITSTATUS(result);
    out = read("out");
    err = read("err");
    return *this;
  }

  nlohmann::json json(const std::string& arguments, const std::string& before = "") {
    run(arguments + " --json", before);
    INFO(err);
    REQUIRE(status == 0);
    CHECK(err.empty());
    return nlohmann::json::parse(out);
  }
};

}  // namespace

TEST_CASE("run writes the final state and a summary") {
  Shell shell;
  shell.write("s.toml", kFall);
  const nlohmann::json summary = shell.json("run s.toml --out end.csv --threads 1");
  CHECK(shell.read("end.csv") ==
        "id,x,y,z,vx,vy,vz,group,instance\n0,1,-6,0,0,-8,0,0,0\n1,0.1,-6,0,0.1,-8,0,1,0\n");
  CHECK(summary["bodies"] == 2);
  CHECK(summary["steps"] == 2);
  CHECK(summary["threads"] == 1);
  CHECK(summary["isa"] == isaName(activeIsa()));
  CHECK(summary["ns_per_body_step"] == summary["seconds"].get<double>() * 1e9 / 4);

  World world({.dt = 0.5, .substeps = 1, .gravity = {0, -8, 0}});
  world.addBody({.position = {1, 0, 0}});
  world.addBody({.velocity = {0.1, 0, 0}});
  world.advance(2);
  const std::string hash = summary["hash"];
  CHECK(std::stoull(hash, nullptr, 16) == world.stateHash());
  CHECK(shell.run("run s.toml").out == Containing{"hash        " + hash});

  CHECK(shell.json("run s.toml --steps 0 --out end.csv")["ns_per_body_step"] == 0);
  CHECK(shell.read("end.csv") ==
        "id,x,y,z,vx,vy,vz,group,instance\n0,1,0,0,0,0,0,0,0\n1,0,0,0,0.1,0,0,1,0\n");
  CHECK(shell.json("run s.toml --steps 010")["steps"] == 10);
}

TEST_CASE("colliders are in neither the output nor the count, while bodies come and go") {
  Shell shell;
  shell.write("s.toml", R"(
world = {dt = 1, substeps = 1, gravity = [0, 0, 0]}
collider = [{shape = "plane", position = [0, -9, 0]}, {shape = "sphere", radius = 1}]
bodies = [{position = [5, 0, 0]}]
emitter = [{rate = 1, lifetime = 2, velocity = [0, 0, 3]}]
)");
  CHECK(shell.json("run s.toml --steps 0")["bodies"] == 1);
  const nlohmann::json summary = shell.json("run s.toml --steps 5 --out end.csv");
  CHECK(shell.read("end.csv") ==
        "id,x,y,z,vx,vy,vz,group,instance\n"
        "0,5,0,0,0,0,0,0,0\n4,0,0,3,0,0,3,1,3\n5,0,0,0,0,0,3,1,4\n");
  CHECK(summary["bodies"] == 3);
  CHECK(summary["ns_per_body_step"] ==
        summary["seconds"].get<double>() * 1e9 / (1 + 2 + 3 + 3 + 3));
}

TEST_CASE("the particles of soft bodies are counted, and written after the bodies") {
  Shell shell;
  shell.write("s.toml", R"(
collider = [{shape = "plane", position = [0, -9, 0]}]
soft_body = [{kind = "rope", spacing = 2, radius = 0, crowd = {grid = [1, 2, 1], spacing = 7}},
             {kind = "cloth", spacing = 3, radius = 0, position = [0, 1, 0], pinned = [1]}]
bodies = [{position = [5, 0, 0]}]
)");
  CHECK(shell.json("run s.toml --steps 0 --out end.csv")["bodies"] == 9);
  CHECK(shell.read("end.csv") ==
        "id,x,y,z,vx,vy,vz,group,instance\n0,5,0,0,0,0,0,0,0\n"
        "1,0,0,0,0,0,0,1,0\n2,2,0,0,0,0,0,1,0\n3,0,7,0,0,0,0,1,1\n4,2,7,0,0,0,0,1,1\n"
        "5,0,1,0,0,0,0,2,0\n6,3,1,0,0,0,0,2,0\n7,0,1,3,0,0,0,2,0\n8,3,1,3,0,0,0,2,0\n");
}

TEST_CASE("an overflow names a body by its id in the output") {
  Shell shell;
  const std::string start = "world = {dt = 1}\nbodies = [{}]\n";
  shell.write("s.toml", start +
                            "collider = [{shape = 'plane'}]\n"
                            "emitter = [{rate = 1, velocity = [1e308, 0, 0]}]");
  CHECK(shell.run("run s.toml").status == 1);
  CHECK(shell.err == Containing{"body 1 became non-finite at step 2"});
  shell.write("s.toml", start + "collider = [{shape = 'plane', velocity = [1e308, 0, 0]}]");
  CHECK(shell.run("run s.toml").status == 1);
  CHECK(shell.err == Containing{"a collider became non-finite at step 1"});
}

TEST_CASE("the example scene has one hash on every listed ISA and thread count") {
  Shell shell;
  std::filesystem::copy(sourceFile("examples/scenes/storm.toml"), shell.path());
  const nlohmann::json info = shell.json("info");
  CHECK(info["version"] == version());
  REQUIRE(info["isas"].size() == supportedIsas().size());

  const std::string hash = shell.json("run storm.toml --steps 2")["hash"];
  int threads = 1;
  for (const std::string isa : info["isas"]) {
    const nlohmann::json summary = shell.json(
        "run storm.toml --steps 2 --threads " + std::to_string(threads), "FIELDSTEP_ISA=" + isa);
    CHECK(summary["bodies"] == 1000000);
    CHECK(summary["isa"] == isa);
    CHECK(summary["hash"] == hash);
    threads += 2;
  }
  CHECK(shell.json("run storm.toml --steps 0 --isa scalar", "FIELDSTEP_ISA=mmx")["isa"] ==
        "scalar");
}

TEST_CASE("run shows a progress bar on a terminal, and erases it") {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0));
  Shell shell;
  shell.write("s.toml", kFall);
  CHECK(shell.run(std::string("run s.toml --json 2>") + ptsname(terminal)).status == 0);
  CHECK(nlohmann::json::accept(shell.out));

  std::string shown;
  for (char letter = 0; ::read(terminal, &letter, 1) == 1;) shown += letter;
  close(terminal);
  CHECK(shown == Containing{"[############............]  50%  step 1 of 2"});
  CHECK(shown.ends_with("\r\x1B[K"));
}

TEST_CASE("sample prints each body's total force") {
  Shell shell;
  shell.write("s.toml", R"(
[[field]]
kind = "drag"
units = "acceleration"
coefficient = 0.5
[[field]]
kind = "uniform"
units = "force"
start_time = -1
)");
  shell.write("p.csv", "x,y,z,vx,mass\n0,0,0,4,3\n0,0,0,0.2,1\n");
  CHECK(shell.run("sample s.toml --points p.csv").out == "fx,fy,fz\n-6,-9.81,0\n-0.1,-9.81,0\n");
  CHECK(shell.run("sample s.toml --points p.csv --time -2.5").out ==
        "fx,fy,fz\n-6,0,0\n-0.1,0,0\n");
  CHECK(shell.status == 0);
}

TEST_CASE("sample --gravity prints the gravity for each row's groups, unscaled") {
  Shell shell;
  shell.write("s.toml", R"(
[[gravity_field]]
falloff = "inverse_square"
strength = 8
range = 10
groups = 1
[[field]]
kind = "uniform"
units = "force"
)");
  shell.write("p.csv", "x,y,z,mass,gravity_scale\n-2,0,0,3,5\n0,0,20,1,0\n");
  CHECK(shell.run("sample s.toml --points p.csv --gravity").out == "gx,gy,gz\n2,0,0\n0,-9.81,0\n");
  shell.write("p.csv", "x,y,z,groups\n-2,0,0,1\n-4,0,0,1\n-2,0,0,2\n-1,0,0,3\n");
  CHECK(shell.run("sample s.toml --points p.csv --gravity").out ==
        "gx,gy,gz\n2,0,0\n0.5,0,0\n0,-9.81,0\n8,0,0\n");
  shell.write("p.csv", "x,y,z\n");
  CHECK(shell.run("sample s.toml --points p.csv --gravity").out == "gx,gy,gz\n");
  CHECK(shell.status == 0);
}

TEST_CASE("the small examples run from any folder, to one hash on every ISA") {
  Shell shell;
  std::filesystem::copy(sourceFile("examples/scenes"), shell.path() / "scenes");
  for (const std::string name : {"moon", "anti_gravity", "ring_station", "effects", "sand_pile",
                                 "rotating_drum", "fountain"}) {
    const auto hashOn = [&](Isa isa) {
      shell.run("run scenes/" + name + ".toml --json --steps 90 --isa " +
                std::string(isaName(isa)));
      INFO(shell.err);
      REQUIRE(shell.status == 0);
      return nlohmann::json::parse(shell.out)["hash"].get<std::string>();
    };
    const std::string hash = hashOn(Isa::Scalar);
    for (const Isa isa : supportedIsas()) CHECK(hashOn(isa) == hash);
  }
}

TEST_CASE("an overflow exits with 1 and keeps the older output") {
  Shell shell;
  shell.write("s.toml", "[world]\ndt = 1\n[[bodies]]\n[[bodies]]\nvelocity = [1e307, 0, 0]");
  shell.write("end.csv", "older");
  CHECK(shell.run("run s.toml --out end.csv --json").status == 1);
  CHECK(shell.err == Containing{"body 1 became non-finite at step 17"});
  CHECK(shell.out.empty());
  CHECK(shell.read("end.csv") == "older");
}

TEST_CASE("a write that fails part of the way keeps the older output") {
  Shell shell;
  shell.write("s.toml", "[[bodies]]\ncount = 5000\nbox = {min = [0, 0, 0], max = [1, 1, 1]}");
  shell.write("end.csv", "older");
  CHECK(shell.run("run s.toml --steps 1 --out end.csv", "ulimit -f 16 &&").status == 2);
  CHECK(shell.err == Containing{"cannot write end.csv"});
  CHECK(shell.read("end.csv") == "older");
  CHECK(std::distance(std::filesystem::directory_iterator(shell.path()), {}) == 4);
}

TEST_CASE("bad usage or input exits with 2 and names the cause") {
  Shell shell;
  shell.write("s.toml", kFall);
  shell.write("typo.toml", "[world]\nsteps = 1\ngravty = [0, 0, 0]");
  shell.write("table.toml", "[[bodies]]\nfile = 'p.csv'");
  shell.write("p.csv", "x,y,z\n1,2,3\n1,b,3\n");
  const std::string foreign = supportedIsas().back() == Isa::Neon ? "avx2" : "neon";
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "Usage"},
           {"walk", "walk"},
           {"run", "SCENE"},
           {"run none.toml", "cannot read none.toml"},
           {"run typo.toml",
            "typo.toml:3: unknown key 'gravty' in [world]; did you mean 'gravity'?"},
           {"run table.toml", "p.csv:3: column 'y'"},
           {"run s.toml --steps -1", "--steps"},
           {"run s.toml --steps 1.5", "--steps"},
           {"run s.toml --threads 0", "--threads"},
           {"run s.toml --isa " + foreign, "cannot run " + foreign},
           {"run s.toml --out end.txt", ".csv"},
           {"run s.toml --out none/end.csv", "cannot write none/end.csv"},
           {"run s.toml --fast", "--fast"},
           {"sample s.toml", "--points"},
           {"sample s.toml --points p.csv", "p.csv:3: column 'y'"},
           {"sample s.toml --points p.csv --time nan", "--time"},
           {"info >/dev/full", "standard output"},
       }) {
    INFO(arguments);
    CHECK(shell.run(arguments).status == 2);
    CHECK(shell.err == Containing{message});
    CHECK(shell.out.empty());
  }
  CHECK(shell.run("run s.toml", "FIELDSTEP_ISA=mmx").status == 2);
  CHECK(shell.err == Containing{"FIELDSTEP_ISA: unknown instruction set 'mmx'"});
  CHECK(shell.run("--help").status == 0);
}

}  // namespace fieldstep::test
