import os
import shutil
import subprocess
import sys

import pytest

import somsim
from somsim.views.wording import cell_text

OFFLINE = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"),
)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    driver = shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    profile = f"--user-data-dir={tmp_path_factory.mktemp('profile')}"
    for flag in (*OFFLINE, profile, *["--no-sandbox"] * as_root):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture(scope="module")
def page(browser, awkward_results, tmp_path_factory):
    path = tmp_path_factory.mktemp("alone") / "report.html"
    awkward_results.report(path)
    browser.set_window_size(1200, 900)
    browser.get(path.as_uri())
    return browser


def texts(page, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
    return page.execute_script(script, selector)


def test_the_page_loads_nothing_else_and_runs_nothing(page):
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert texts(page, "script, b, [src], [href]:not([href^='data:'])") == []
    assert page.get_log("browser") == []


def test_names_appear_as_typed(page):
    assert page.title == texts(page, "h1")[0] == "</title>[/x] &amp;"
    assert texts(page, "tbody th") == ["[/x]", "$a_b$"]
    assert {"[/x]", "<script>", "$a_b$"} <= set(texts(page, "details figcaption"))
    assert {"<b>", "_$x^$", "[red]", "[/x]", "$a_b$"} == set(texts(page, ".legend span"))
    assert {"[/x]", "$a_b$"} <= set(texts(page, "svg text"))
    assert '[distributions."<script>"]' in texts(page, "pre")[0]


def test_the_table_holds_means_and_spreads_and_marks_the_best(page, awkward_results):
    cells = [cell for pairing in awkward_results.summary() for cell in pairing.cells.values()]
    assert texts(page, "td") == [cell_text(cell) for cell in cells]
    assert texts(page, "td.best") == [cell_text(cell) for cell in cells if cell.best] != []
    best, other = (page.find_element("css selector", s) for s in ("td.best", "td:not(.best)"))
    assert best.value_of_css_property("font-weight") > other.value_of_css_property("font-weight")


def test_each_pairing_has_its_pictures_and_a_click_opens_the_later_ones(page):
    maps = ["U-matrix", "Hits", "Labels", "Clusters", "[/x]", "<script>", "$a_b$"]
    assert texts(page, "details figcaption") == maps * 2
    second = page.find_elements("css selector", "details")[1]
    figure = second.find_element("css selector", "figure > svg")
    assert not page.execute_script("return arguments[0].checkVisibility()", figure)
    second.find_element("css selector", "summary").click()
    assert page.execute_script("return arguments[0].checkVisibility()", figure)
    assert min(figure.size.values()) > 100


def test_the_page_fits_a_phone(page):
    metrics = {"width": 380, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    widths = page.execute_script("return [document.documentElement.scrollWidth, innerWidth]")
    page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert widths[0] <= widths[1] == 380


def test_piped_fit_prints_plain_lines_and_its_report_needs_no_matplotlib(scenarios, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "somsim", "fit", scenarios / "wine.csv"]
    ended = subprocess.run(
        [*command, "--watch", "--out", tmp_path], capture_output=True, text=True, check=True
    )
    assert "matplotlib" not in ended.stderr and "import time" in ended.stderr
    assert "--watch needs a terminal" in ended.stderr and "\n100%  " in ended.stderr
    assert "\x1b" not in ended.stdout + ended.stderr
    assert "U-matrix" in (tmp_path / "report.html").read_text("utf-8")


def test_the_report_can_be_switched_off(cli, awkward, tmp_path):
    assert cli("run", awkward, "--out", "out", "--no-report", "--set", "repeats=1").status == 0
    assert not (tmp_path / "out" / "report.html").exists()


def test_a_failure_to_draw_does_not_cost_the_results(cli, awkward, tmp_path, monkeypatch):
    monkeypatch.setattr("somsim.views.report.gallery", lambda *_, **__: 1 / 0)
    ended = cli("run", awkward, "--out", "out", "--set", "repeats=1")
    assert ended.status == 0 and "no report: ZeroDivisionError" in ended.err
    assert (tmp_path / "out" / "results.csv").exists()


def test_a_large_sweep_with_failures_leads_with_its_best_and_stays_small(tmp_path):
    model = {"kind": "kfm", "signals": 100, "sigma": {"sweep": [n / 20 for n in range(1, 31)]}}
    model["topology"] = {"sweep": [{"kind": "chain", "shape": [n]} for n in (3, 6)]}
    scenario = {"seed": 1, "test_signals": 300, "history": {"points": 2}}
    scenario["models"] = {"m": model, "lbg": {"kind": "lbg", "units": {"sweep": [2, 60]}}}
    scenario["distributions"] = {"u": {"kind": "uniform", "rows": 50}}
    with pytest.warns(RuntimeWarning):
        results = somsim.run(scenario, jobs=1)
    picture = results.picture()
    assert [panel.title for panel in picture.panels] == [p.model for p in results.ranked()[:36]]
    results.report(tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert html.count("<tr>") == 63 and "1 failed" in html and len(html) < 500_000


def test_in_a_notebook_networks_and_results_show_themselves(awkward_results):
    shown = awkward_results._repr_html_(), awkward_results.networks[0]._repr_html_()
    assert "<table>" in shown[0] and shown[0].count("<figure>") == 2
    assert "U-matrix" in shown[1] and "&lt;b&gt;" in shown[1]
    assert "<script>" not in "".join(shown)
