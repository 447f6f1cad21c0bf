import io
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from rich.console import Console

from emg_neo4j.corrections import correct
from emg_neo4j.graph.runs import Run
from emg_neo4j.report import Comparison, render_html, render_terminal
from emg_neo4j.trajectory import Trajectory

MARKUP = "</script><img src=x onerror=alert(1)> [bold]x[/] :smile: $title \x1b[2J"


def compare(failed, successful, task="post the parcel"):
    def run(actions, success):
        steps = [step if isinstance(step, dict) else {"action": step, "result": "ok"} for step in actions]
        return Run.of(Trajectory(task=task, steps=steps, success=success))

    runs = run(failed, False), run(successful, True)
    return Comparison(correct(*runs), *runs)


def send(city):
    return {"action": {"name": "send", "arguments": {"city": city, "parcel": "P1"}}, "result": "Sent"}


def printed(comparison, terminal=False, **options):
    output = io.StringIO()
    console = Console(file=output, width=200, force_terminal=terminal, color_system="auto", _environ={})
    console.print(render_terminal(comparison, **options))
    return output.getvalue()


@pytest.fixture(scope="module")
def parcel():
    return compare(["weigh", "look", "wrap", send("Rome")], ["weigh", "wrap", send("Oslo"), "wait"])


@pytest.fixture(scope="module")
def long():
    walk = [f"go to room {number % 20}" for number in range(100)]
    return compare([*walk, send("Rome"), *walk], [*walk, send("Oslo"), *walk])


def test_rows_put_like_steps_side_by_side(parcel):
    assert parcel.rows() == [
        ("kept", 0, 0),
        ("removed", 1, None),
        ("kept", 2, 1),
        ("changed", 3, 2),
        ("added", None, 3),
    ]


def test_piped_output_has_key_edits_first_then_marked_steps_then_the_proof(parcel):
    text = printed(parcel)
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert lines[1] == '[1] wrong: In `send`, use city="Oslo", not "Rome".'
    assert lines[-7:-1] == [
        "1 1 weigh",
        "2 - look",
        "3 2 wrap",
        '[1] 4 ~- send(city="Rome", parcel="P1")',
        '[1] 3 ~+ send(city="Oslo", parcel="P1")',
        "4 + wait",
    ]
    assert parcel.correction.plan.proof in lines[-1]
    assert "\x1b" not in text
    assert " \n" not in text


def test_a_terminal_gets_colour(parcel):
    assert "\x1b[31mlook" in printed(parcel, terminal=True)


def test_markup_and_escapes_in_a_run_are_printed_as_text():
    text = printed(compare([{"action": MARKUP, "valid": False, "result": MARKUP}], ["wrap"], MARKUP))
    assert "[bold]x[/] :smile:" in text
    assert "\x1b" not in text


def test_a_long_run_is_folded_around_its_key_edit(long):
    text = printed(long)
    assert len(text.splitlines()) < 30
    assert re.search(r'\[1\] +101 +~- send\(city="Rome"', text)
    assert len(printed(long, full=True).splitlines()) > 200


def test_the_page_allows_no_network_and_holds_no_markup_from_a_run():
    page = render_html([compare([MARKUP], ["wrap"], MARKUP)], title=MARKUP)
    assert "default-src 'none'" in page
    assert "unsafe" not in page.partition("<title>")[0]
    assert "<img" not in page


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report, and afterwards check that it logged no error and fetched nothing else."""
    page = browser.new_page(viewport={"width": 1400, "height": 900}, offline=True)
    file = tmp_path / "report.html"
    trouble = []
    page.on("pageerror", trouble.append)
    page.on("console", trouble.append)
    page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request))

    def open_report(*comparisons):
        file.write_text(render_html(comparisons), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_report
    page.close()
    assert trouble == []


def test_the_page_ranks_failures_and_filters_by_them(visit, parcel):
    page = visit(compare(["weigh"], ["weigh", send("Oslo")], "ship it"), parcel, parcel)
    failures = page.locator("#failures button")
    expect(failures).to_have_text(["Wrong city in send2", "Missing send1"])
    expect(page.locator(".step mark")).to_have_text(["Rome", "Oslo"])
    failures.last.click()
    expect(page.locator(".task")).to_have_text("ship it")
    expect(page.locator("#corrections a:visible")).to_have_count(1)
    expect(page.locator(".node text").filter(has_text="+ send(")).to_be_in_viewport()


def test_a_long_run_opens_at_its_key_edit_and_markup_stays_text(visit, long):
    page = visit(long, long, compare([MARKUP], ["wrap"], MARKUP))
    expect(page.locator("#failed-100")).to_be_in_viewport()
    expect(page.locator(".node.focus")).to_be_in_viewport()
    page.locator("#search").fill("onerror")
    page.locator("#corrections a:visible").click()
    expect(page.locator(".task")).to_contain_text("</script><img src=x onerror=alert(1)>")
    expect(page.locator("img")).to_have_count(0)


def test_a_page_without_corrections_says_so(visit):
    expect(visit().locator("main")).to_contain_text("no corrections")
