"""Opens the dashboard of a small and of a large session in Chromium: bytes sent, and the time."""

import math
import time
from dataclasses import dataclass
from statistics import median

from playwright.sync_api import Browser, sync_playwright
from service_rig import Rig, ServerProcess, open_rig, parser

SMALL = 1000
BATCH = 20
WORKERS = 10

# Resolves `opened` with the page's clock once its plots and its table have been through a frame.
WATCH_FOR_DRAWING = """
window.opened = new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    if (!document.querySelector('table[aria-label="Trials"] td')) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve({
      seconds: performance.now() / 1000,
      charts: Object.keys(Chart.instances).length,
    })));
  });
  observer.observe(document, {childList: true, subtree: true});
});
"""


@dataclass(frozen=True)
class Opening:
    seconds: float
    kilobytes: float  # On the wire, with headers.
    charts: int


def filled_server(rig: Rig, trials: int) -> ServerProcess:
    """It has the session "load-0", and only on disk."""
    server = rig.serve("sqlite")
    start = time.monotonic()
    # The other workers finish the calls that they have under way when the count is reached.
    calls = math.ceil(trials / BATCH) - (WORKERS - 1)
    fill = rig.load(server, workers=WORKERS, batch=BATCH, calls=calls)
    if fill.completed < trials:
        raise RuntimeError(f"the session has {fill.completed:,} trials, not {trials:,}")
    print(f"Stored {fill.completed:,} trials in {time.monotonic() - start:.0f} s", flush=True)
    server.http = "127.0.0.1:0"
    return server


def open_page(browser: Browser, server: ServerProcess) -> Opening:
    """With an empty cache in the browser, and a server that has yet to load the session."""
    server.stop()
    server.start()
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.add_init_script(WATCH_FOR_DRAWING)
        sizes: list[float] = []
        network = context.new_cdp_session(page)
        network.on("Network.loadingFinished", lambda end: sizes.append(end["encodedDataLength"]))
        network.send("Network.enable")
        page.goto(f"http://{server.http}/#/sessions/load-0")
        opened = page.evaluate("opened")
        return Opening(opened["seconds"], sum(sizes) / 1000, opened["charts"])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--trials", type=int, default=1_000_000, help="Of the large session")
    arguments.add_argument("--repeats", type=int, default=9)
    options = arguments.parse_args()
    if options.trials < SMALL or options.repeats < 1:
        arguments.error(f"--trials must be at least {SMALL}, and --repeats at least 1")
    with open_rig(options) as rig, sync_playwright() as playwright:
        counts = (SMALL, options.trials)
        servers = [filled_server(rig, count) for count in counts]
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium-headless-shell")
        open_page(browser, servers[0])  # The browser's own start is not the page's.
        rounds = [[open_page(browser, each) for each in servers] for _ in range(options.repeats)]
        small, large = zip(*rounds, strict=True)
        medians = []
        for count, openings in zip(counts, (small, large), strict=True):
            seconds = sorted(opening.seconds for opening in openings)
            medians.append(median(seconds))
            print(
                f"{count:,} trials: {openings[0].charts} charts drawn in {medians[-1]:.2f} s"
                f" (from {seconds[0]:.2f} to {seconds[-1]:.2f}),"
                f" {max(opening.kilobytes for opening in openings):.0f} kB"
            )
        rig.at_most("Transferred", max(opening.kilobytes for opening in large), 1000, " kB")
        rig.at_most("Median time, large over small", medians[1] / medians[0], 2, "x")


if __name__ == "__main__":
    main()
