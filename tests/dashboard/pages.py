"""Reads what a page shows."""

from support.workers import eventually

# Only code may make an element of it, so any such element in a page is a breach.
MARKUP = "<img src=x onerror=alert(1)><b>"


def panel(page, name):
    return page.get_by_role("group", name=name, exact=True)


def tile(page, name):
    return panel(page, name).locator("strong")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def table(page, name="Trials"):
    return page.get_by_role("table", name=name, exact=True)


def column(page, key, name="Trials"):
    """The cells of a table of trials under a sort key, such as "id" or "params.x[0]"."""
    return table(page, name).locator(f'td[data-key="{key}"]')


def field(page, name):
    """A parameter's field in the form that adds a design."""
    return page.get_by_role("dialog", name="Add a design").get_by_label(name, exact=True)


def problem_of(page, name):
    entry = page.locator(".entry", has=page.get_by_label(name, exact=True))
    return entry.get_by_role("alert")


def chart(page, name):
    """What Chart.js draws: the points of each series by its label, and the kinds of the axes."""
    return page.get_by_role("img", name=name, exact=True).evaluate(
        """canvas => {
          const {data, scales} = Chart.getChart(canvas);
          const series = data.datasets.map(({label, data}) => [label, data.map(p => [p.x, p.y])]);
          const labels = scale => scale.ticks.map(tick => tick.label);
          return {...Object.fromEntries(series), x: scales.x.type, y: scales.y.type,
                  x_labels: labels(scales.x), y_labels: labels(scales.y)};
        }"""
    )


def click_chart(page, name, x, y):
    """Clicks a chart at these values of its axes."""
    canvas = page.get_by_role("img", name=name, exact=True)
    position = canvas.evaluate(
        """(canvas, [x, y]) => {
          const {scales} = Chart.getChart(canvas);
          return {x: scales.x.getPixelForValue(x), y: scales.y.getPixelForValue(y)};
        }""",
        [x, y],
    )
    canvas.click(position=position)
    # Chart.js handles an event in the next frame.
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def record_calls(page):
    """A list that gains the URL of each later call to the gateway."""
    urls = []
    page.on("request", lambda request: "/v1/" in request.url and urls.append(request.url))
    return urls


def set_hidden(page, hidden):
    """Headless Chromium never hides a tab, so the page is only told that it has been hidden."""
    page.evaluate(
        """value => {
          Object.defineProperty(document, "hidden", {value, configurable: true});
          document.dispatchEvent(new Event("visibilitychange"));
        }""",
        hidden,
    )


def facts(scope):
    """The names and values of the lists of facts in a part of the page."""
    names, values = (scope.locator(tag).all_inner_texts() for tag in ("dt", "dd"))
    return dict(zip(names, values, strict=True))


def tab_to(page, control):
    def step():
        page.keyboard.press("Tab")
        return control.evaluate("element => element === document.activeElement")

    eventually(step)


def export(page, label, folder):
    """Saves a file from the open dialog, and gives its path."""
    with page.expect_download() as download:
        button(page, label).click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def tell_values(session, values):
    """Evaluates one trial for each value. A text is the reason of a failure."""
    trials = []
    for value in values:
        trials += session.ask()
        (session.fail if isinstance(value, str) else session.tell)(trials[-1], value)
    return trials


def evaluate(session, objective, count):
    """Four trials at a time, in an order that the session's seed fixes."""
    for _ in range(count // 4):
        session.tell_many([(trial, float(objective(trial))) for trial in session.ask(4)])
