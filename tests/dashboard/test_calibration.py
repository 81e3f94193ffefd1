"""A calibration's errors and residuals, on the live page and in the report."""

import json

import natgrad as ng
import pytest
from playwright.sync_api import expect
from support.decay import SPACE, Decay, cloud, import_fits

from dashboard.pages import MARKUP, button, chart, export, facts, panel


def test_a_refusal_becomes_errors_as_results_come(visit, client, open_report, tmp_path):
    decay = Decay()
    session = client.create_session("fit", SPACE | {MARKUP: ng.Real(0, 3)}, algorithm="random")
    points = cloud(decay.best | {MARKUP: 1}, count=50)
    import_fits(session, decay.residuals, points[:3])
    page = visit("#/sessions/fit")
    errors = panel(page, "Standard errors")
    expect(errors).to_contain_text("None: the trials near the best fit")
    import_fits(session, decay.residuals, points[3:])

    def check():
        expect(errors.get_by_role("row").nth(1)).to_contain_text(f"± {decay.errors['rate']:.3g}")
        expect(errors.get_by_role("row").last).to_have_text(f"{MARKUP}1the data cannot identify it")
        pairs = facts(panel(page, "Strongest correlations"))
        assert float(pairs["rate, offset"]) == pytest.approx(decay.correlations[1, 2], abs=0.002)
        dots = chart(page, "Residuals of the best fit")["Residuals"]
        assert [y for _, y in dots] == list(session_best)

    session_best = session.best().residuals
    check()
    button(page, "Export").click()
    first = json.loads(export(page, "JSON Lines", tmp_path).read_text().splitlines()[0])
    assert first["residuals"] == list(decay.residuals(points[0]))
    button(page, "Close").click()
    open_report(page)
    check()
