"""`minimize` in a real Jupyter kernel."""

import os

import pytest
from jupyter_client.manager import start_new_kernel

SEARCH = """
import time
import natgrad as ng

calls = []

def f(x):
    calls.append(x)
    if len(calls) == 6:
        print("stalled", flush=True)
        while True:
            time.sleep(0.02)
    return x @ x

result = ng.minimize(f, [3, 4])
result
"""


@pytest.fixture
def run_cell(natgrad_binary, tmp_path):
    """Returns what a cell displays, by MIME type. It interrupts a cell that prints "stalled"."""
    settings = {"NATGRAD_BINARY": str(natgrad_binary), "IPYTHONDIR": str(tmp_path)}
    environment = {name: x for name, x in os.environ.items() if name != "MPLBACKEND"} | settings
    manager, kernel = start_new_kernel(env=environment)

    def run(code):
        shown = {}

        def receive(message):
            shown.update(message["content"].get("data", {}))
            assert message["msg_type"] != "error", "\n".join(message["content"]["traceback"])
            if "stalled" in message["content"].get("text", ""):
                manager.interrupt_kernel()

        kernel.execute_interactive(code, output_hook=receive, timeout=120)
        return shown

    yield run
    kernel.stop_channels()
    manager.shutdown_kernel(now=True)


def test_an_interrupted_search_shows_and_plots_what_it_has(run_cell):
    shown = run_cell(SEARCH)
    assert "interrupted by Ctrl-C after 5 evaluations" in shown["text/html"]
    assert "success: False" in shown["text/plain"]
    assert run_cell("bool(result.fun == min(x @ x for x in calls[:5]))")["text/plain"] == "True"
    assert "image/png" in run_cell("ng.plot_progress(result);")
