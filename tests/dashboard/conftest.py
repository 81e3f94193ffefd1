from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from support.server_process import PATIENCE_SECONDS

from dashboard.pages import button, export

expect.set_options(timeout=1000 * PATIENCE_SECONDS)


# Playwright runs an event loop in this thread, which must be gone before other folders' tests.
@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium-headless-shell")


@pytest.fixture
def page(browser):
    """Fails its test on an uncaught error, a breach of the CSP or a request to another origin."""
    context = browser.new_context(
        viewport={"width": 1280, "height": 900},
        locale="en-US",
        permissions=["clipboard-read", "clipboard-write"],
    )
    page = context.new_page()
    problems = []

    def check_message(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    def check_request(request):
        if request.is_navigation_request() or request.url.startswith(("data:", "blob:")):
            return
        if page.url == "about:blank":  # The last request of a page that was left.
            return
        if urlsplit(request.url)[:2] != urlsplit(page.url)[:2] or page.url.startswith("file:"):
            problems.append(f"a request to {request.url}")

    page.on("pageerror", lambda error: problems.append(error.stack or error.message))
    page.on("console", check_message)
    page.on("request", check_request)
    yield page
    context.close()
    assert not problems


@pytest.fixture
def server(start_server):
    return start_server(in_memory=True, http=True)


@pytest.fixture
def visit(page, server):
    """`visit("#/explorer")` opens that address of the server's dashboard, and gives the page."""

    def open_address(address=""):
        page.goto(f"http://{server.http}/{address}")
        return page

    return open_address


@pytest.fixture
def open_report(server, tmp_path):
    """Saves the report of the page's session, ends the server, and opens the file."""

    def save_and_open(page):
        button(page, "Export").click()
        report = export(page, "HTML report", tmp_path)
        page.goto("about:blank")
        server.kill()
        page.goto(report.as_uri())

    return save_and_open
