"""apt installs the package into a minimal Debian root, where the main job then runs.

mmdebstrap makes the root, which needs root's rights or user namespaces.
"""

import json
import platform

import pytest
from support.programs import run

JOB = "/usr/share/natgrad/examples/filter/job.toml"
AS_A_NEW_USER = (
    "setpriv --reuid nobody --regid nogroup --clear-groups "
    "env -i -C /tmp PATH=/usr/bin HOME=/tmp"  # ngspice crashes without HOME.
)


def apt_options(release):
    """Gives mmdebstrap this machine's sources for `release`, and its way to reach them."""
    suites = {release, f"{release}-updates", f"{release}-security"}
    line = "deb $(REPO_URI) $(RELEASE) $(COMPONENT)"
    known = run("apt-get", "indextargets", "--no-release-info", "--format", line).splitlines()
    sources = {s for s in known if s.endswith(tuple(f" {suite} main" for suite in suites))}
    reach = ["http", "https", "Check-Date", "Check-Valid-Until"]
    settings = run("apt-config", "dump", "--no-empty", *(f"Acquire::{name}" for name in reach))
    return [*sorted(sources), *(f"--aptopt={setting}" for setting in settings.splitlines())]


@pytest.mark.timeout(600)
def test_the_filter_is_tuned_in_a_minimal_debian(natgrad_binary, tmp_path):
    run("cpack", "--config", natgrad_binary.parents[1] / "CPackConfig.cmake", "-B", tmp_path)
    [package] = tmp_path.glob("natgrad_*.deb")
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    hooks = [
        f"upload {package} /tmp/natgrad.deb",
        'chroot "$1" apt-get install --yes --no-install-recommends /tmp/natgrad.deb',
        # Before ngspice, whose libraries could hide a missing dependency.
        'chroot "$1" natgrad --version',
        'chroot "$1" apt-get install --yes --no-install-recommends ngspice',
        f'chroot "$1" {AS_A_NEW_USER} natgrad run {JOB} --json >"$1/session.json"',
        f"download /session.json {tmp_path}/session.json",
    ]
    run(
        "mmdebstrap",
        "--variant=apt",
        "--dpkgopt=force-unsafe-io",
        *(f"--customize-hook={hook}" for hook in hooks),
        release,
        "/dev/null",
        *apt_options(release),
    )
    session = json.loads((tmp_path / "session.json").read_text())
    assert session["progress"]["stop_reason"] == "STOP_REASON_TARGET"
    assert session["best_trial"]["metrics"]["error_db"] <= 0.09
    assert session["best_trial"]["metrics"]["ringing_volts"] <= 1e-3
