import os

from support.server_process import ServerProcess


def test_openmp_settings_do_not_bind_the_program_to_one_cpu(natgrad_binary, tmp_path):
    server = ServerProcess(natgrad_binary, tmp_path / "log")
    # A conda build loads this library through muparser. A Debian build has to be given it.
    server.environment = os.environ | {
        "LD_PRELOAD": "libgomp.so.1",
        "OMP_PROC_BIND": "true",
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }
    server.start()
    try:
        assert os.sched_getaffinity(server.pid) == os.sched_getaffinity(0)
    finally:
        server.stop()
