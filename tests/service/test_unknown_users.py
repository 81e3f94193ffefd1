"""On a system that does not say who owns a socket, as under some emulators and sandboxes."""

import subprocess
import sys

# Runs its arguments where no netlink socket can be opened.
WITHOUT_NETLINK = """
import errno, os, socket, sys
import pyseccomp as seccomp

rules = seccomp.SyscallFilter(seccomp.ALLOW)
is_netlink = seccomp.Arg(0, seccomp.EQ, socket.AF_NETLINK)
rules.add_rule(seccomp.ERRNO(errno.EAFNOSUPPORT), "socket", is_netlink)
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
JOB = """
name = "echo"
space.x = { type = "real", lower = 0, upper = 1 }
budget.max_evaluations = 3
simulator.command = ["echo", "{{x}}"]
"""


def test_a_run_says_that_it_needs_tokens_and_works_with_them(natgrad_binary, tmp_path):
    (tmp_path / "job.toml").write_text(JOB)

    def run(*flags):
        command = [natgrad_binary, "run", "job.toml", "--listen", "127.0.0.1:0", *flags]
        return subprocess.run(
            [sys.executable, "-c", WITHOUT_NETLINK, *command],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )

    refused = run()
    assert refused.returncode != 0
    assert "does not say which user" in refused.stderr
    assert "--token-file FILE --make-token" in refused.stderr
    assert run("--token-file", "tokens", "--make-token").returncode == 0
