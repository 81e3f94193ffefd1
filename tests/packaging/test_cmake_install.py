"""Outside projects build against what `cmake --install` puts in place."""

import re
import shutil
import subprocess

import pytest
from support.manual import samples
from support.programs import check_booth_minimum, run

WITHOUT_GRPC = ["-DCMAKE_DISABLE_FIND_PACKAGE_gRPC=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_Protobuf=ON"]


@pytest.fixture(scope="module")
def prefix(natgrad_binary, tmp_path_factory):
    """The installed tree, moved after it was installed."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", natgrad_binary.parents[1], "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def project(prefix, tmp_path):
    return shutil.copytree(prefix / "share/natgrad/examples/cpp", tmp_path / "project")


def configure(project, prefix):
    return ["cmake", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={prefix}"]


def test_the_client_runs_against_the_server(prefix, project, server, client):
    run(*configure(project, prefix))
    run("cmake", "--build", project / "build", "--target", "with_server")
    check_booth_minimum(run(project / "build/with_server", NATGRAD_SERVER=server.address))
    assert len(list(client.session("booth-cpp").trials())) == 60


def test_the_core_runs_without_grpc_beside_a_users_own_core_folder(prefix, project):
    (project / "core").mkdir()
    (project / "core/optimizer.h").write_text("#error the user's own header\n")
    run(*configure(project, prefix), *WITHOUT_GRPC, f"-DCMAKE_CXX_FLAGS=-I{project}")
    run("cmake", "--build", project / "build")
    check_booth_minimum(run(project / "build/in_process"))
    assert not re.search("grpc|protobuf", run("ldd", project / "build/in_process"))


def test_the_manuals_samples_run(prefix, tmp_path, server):
    cmake, core, client = (
        sample.text for sample in samples("docs/reference/cpp.md") if sample.language != "sh"
    )
    include, _, statements = core.partition("\n")
    (tmp_path / "main.cc").write_text(f"""{include}
{client.replace("2000", "20")}
int calls = 0;
double Simulate(double r1, const std::vector<double>&) {{ return r1; }}
double Simulate(const natgrad::Point& point) {{ return ++calls, point[0] * point[0]; }}
int main(int, char** argv) {{
  {statements}
  return calls == 100 && Optimize(argv[1]).value().has_value() ? 0 : 1;
}}
""")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(user CXX)\n"
        "add_executable(my_program main.cc)\n"
        + cmake.replace("client)", "client core)", 1)
        + "target_link_libraries(my_program PRIVATE natgrad::core)\n"
    )
    run(*configure(tmp_path, prefix))
    run("cmake", "--build", tmp_path / "build")
    run(tmp_path / "build/my_program", server.address)


@pytest.mark.parametrize(
    ("components", "message"),
    [("", "client needs Protocol Buffers and gRPC"), ("server", "server needs to be client or")],
)
def test_a_component_that_cannot_be_had_is_explained(prefix, project, components, message):
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(user CXX)\n"
        f"find_package(natgrad REQUIRED {components})\n"
    )
    command = configure(project, prefix) + WITHOUT_GRPC
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode != 0
    assert message in process.stderr


def test_the_headers_keep_to_one_folder_and_find_each_other(prefix):
    include = prefix / "include"
    assert [path.name for path in include.iterdir()] == ["natgrad"]
    included = {
        name
        for header in include.rglob("*.h")
        for name in re.findall(r'#include "(?!absl/)(.*)"', header.read_text())
    }
    assert "natgrad/core/optimizer.h" in included
    assert [name for name in included if not (include / name).is_file()] == []
