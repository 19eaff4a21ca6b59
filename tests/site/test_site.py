"""The site as a learner meets it. The tests share one browser profile, and run in order."""

import json
import posixpath
import re
import socket

import nbformat
import pytest
from playwright.sync_api import expect

import toolsearch_kit as tk
from tests.browser.jupyter import PATIENCE
from tests.site.lite import SITE, Site, site
from toolsearch_kit.course.workspace import archive, progress

TOOLS = [{"name": "book_room", "description": "Book a meeting room.", "inputSchema": {"type": "object"}}]
ENDLESS = """import sys, time, warnings
def endless(*given):
    {}
tk.exercise('answer_the_calls').check(endless)"""
SHOWING = ("print('x' * 999)", "print(1, file=sys.stderr)", "warnings.warn(str(time.time()))", "display(1)")


@pytest.fixture(scope="module")
def browser():
    with site() as running:
        yield running


@pytest.fixture(autouse=True)
def nothing_goes_to_another_host(browser):
    yield
    assert browser.requests_elsewhere == []


def answer(browser, exercise, code):
    """Type `code` into an exercise's cell, and run it."""
    cell = browser.page.locator(".jp-CodeCell", has_text=f'tk.exercise("{exercise}")')
    cell.locator(".cm-content").fill(code)
    browser.command("notebook:run-cell")
    return cell


def test_the_link_leads_to_the_licences_and_to_a_live_widget(browser):
    page = browser.page
    page.goto(browser.url)
    page.get_by_role("link", name="Licences").click()
    for name in ("Pyodide", "anthropic", "numpy", "@jupyterlab/notebook"):
        expect(page.locator("body")).to_contain_text(name)
    page.go_back()
    page.get_by_role("link", name="Start the course").click()
    expect(page.locator("#tk-loading")).to_be_visible()
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel")
    page.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Shift+Enter")  # as a learner would, even if Python is still loading
    check = browser.panel("Set-up check")
    check.get_by_role("button", name="Check my set-up").click()
    expect(check).to_contain_text("Widgets work, and so do the lessons.")
    expect(page.locator("#tk-loading")).to_be_hidden()
    expect(page.locator("#filebrowser")).to_be_hidden()


def test_lesson_00_runs_and_its_work_survives_a_reload(browser):
    browser.run("00_start_here")
    search = browser.panel("A first search")
    search.get_by_label("Search for").fill("track a delivery")
    expect(search.locator(".tk-view")).to_contain_text("track_delivery")
    cell = answer(browser, "find_a_tool", 'tk.exercise("find_a_tool").check("track delivery")')
    expect(cell).to_contain_text("Right.")
    browser.wait_for_autosave()

    browser.page.reload()
    browser.wait_for_python("00_start_here")
    expect(cell).to_contain_text('check("track delivery")')
    expect(browser.page.locator(".jp-Notebook")).to_contain_text("a preview")
    expect(browser.page.locator(".jp-Notebook")).not_to_contain_text("model not found")
    expect(browser.page.locator(".jp-Notebook")).not_to_contain_text("toolsearch-kit lab")
    browser.run_all()
    expect(browser.panel("Course map").locator("tr", has_text="Start here")).to_contain_text("1 of")


def test_what_would_never_end_is_stopped(browser):
    runaway = r"tk.sample_catalog().search(r'(.|.)*\d{9}', method='regex')"
    assert browser.python(f"print({runaway}.error.code)") == "execution_time_exceeded"
    browser.python("from toolsearch_kit.course.exercises import deadline; deadline.MAX_SECONDS = 1")
    for body in ("while True: pass", "time.sleep(999)", *(f"while True: {line}" for line in SHOWING)):
        output = browser.run_new_cell(ENDLESS.format(body))
        expect(output).to_contain_text("the check stopped it")
        assert len(output.inner_text()) < 6_000


def test_stop_offers_a_restart_that_keeps_the_notebook(browser):
    expect(browser.run_new_cell("while True: print('again')")).to_contain_text("If the cell never ends")
    browser.page.locator('[data-command="notebook:interrupt-kernel"]').first.click()
    browser.page.get_by_role("button", name="Restart Python").click()
    browser.page.wait_for_function(
        "jupyterapp.shell.currentWidget.sessionContext.kernelDisplayStatus == 'idle'"
    )
    assert browser.python("print('tk' in dir())") == "False"
    expect(browser.run_new_cell("print(*range(600))")).to_contain_text("is not shown")
    expect(browser.page.locator(".jp-Notebook")).to_contain_text('check("track delivery")')


def test_two_tabs_never_lose_each_others_work(browser):
    page, path = browser.page, "00_start_here.ipynb"

    def save_in_another_tab(source):
        notebook = nbformat.from_dict(browser.stored(path))
        notebook.cells.insert(0, nbformat.v4.new_markdown_cell(source))
        page.wait_for_timeout(1000)  # JupyterLab takes two saves within half a second for one
        browser.put("00_start_here", notebook)

    browser.wait_for_autosave()
    save_in_another_tab("While this tab was idle")
    expect(page.locator(".jp-Notebook")).to_contain_text("While this tab was idle")

    browser.wait_for_autosave()
    page.evaluate("window.jupyterapp.shell.currentWidget.context._isReady = false")  # holds autosave back
    save_in_another_tab("While this tab was in use")
    browser.run_new_cell("'typed here'")
    page.evaluate("window.jupyterapp.shell.currentWidget.context._isReady = true")
    expect(page.locator("#tk-two-tabs")).to_contain_text("00_start_here.backup-1.ipynb")
    browser.wait_for_autosave()
    assert "typed here" in json.dumps(browser.stored(path))
    assert "While this tab was in use" in json.dumps(browser.stored("00_start_here.backup-1.ipynb"))
    page.locator("#tk-two-tabs").get_by_role("button", name="Close").click()


def test_links_open_lessons_here_and_pythons_do_not_pile_up(browser):
    page = browser.page

    def follow(link, path):
        link.click()
        page.wait_for_function("path => jupyterapp.shell.currentWidget.context?.path === path", arg=path)

    def from_the_map(name, path):
        page.get_by_role("button", name="Course map").click()
        expect(page.locator("#tk-map li", has_text="Start here")).to_contain_text("1 of")
        follow(page.locator("#tk-map").get_by_role("link", name=name), path)

    browser.run_new_cell("import toolsearch_kit as tk; tk.widgets.CourseMap()")
    link = page.locator(".jp-mod-active .tk-panel").get_by_role("link", name="13 · Build it yourself")
    follow(link, "13_build_it_yourself.ipynb")
    follow(page.get_by_role("link", name="tiny_server.py"), "tiny_server.py")
    from_the_map("Repairing tools", "extras/repairing_tools.ipynb")
    follow(
        page.locator(".jp-Notebook:visible").get_by_role("link", name="lesson 11").first,
        "11_audit_your_tools.ipynb",
    )
    page.wait_for_function(
        """() => {
            const open = [...jupyterapp.shell.widgets("main")].filter(each => each.sessionContext?.session)
            const running = [...jupyterapp.serviceManager.sessions.running()].map(each => each.path)
            return open.length === 3 && running.length === 3 && !running.includes("00_start_here.ipynb")
        }"""
    )
    assert "; tk.widgets.CourseMap()" in json.dumps(browser.stored("00_start_here.ipynb"))
    assert len(browser.context.pages) == 1


def test_a_middle_click_opens_a_lesson_and_back_leads_to_the_welcome_page(browser):
    page = browser.page
    page.goto(browser.url)
    page.get_by_role("link", name="Start the course").click()
    browser.wait_for_python("00_start_here")
    page.get_by_role("link", name="01 · Build a catalog").last.click(button="middle")
    browser.wait_for_python("01_build_a_catalog")
    page.evaluate("history.back()")
    browser.wait_for_python("00_start_here")
    page.on("dialog", lambda dialog: dialog.accept())  # the browser asks about a lesson that is not saved yet
    page.evaluate("history.back()")
    expect(page.get_by_role("link", name="Start the course")).to_be_visible()
    assert len(browser.context.pages) == 1


def test_every_link_in_a_lesson_names_a_file_of_the_site():
    [stored] = [json.loads(path.read_bytes()) for path in SITE.glob("build-*/lessons.json")]
    links = {
        posixpath.normpath(posixpath.join(lesson["path"], "..", target))
        for lesson in stored["lessons"]
        for cell in nbformat.from_dict(lesson["notebook"]).cells
        if cell.cell_type == "markdown"
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", cell.source)
    }
    assert "tiny_server.py" in links
    assert links <= {*stored["texts"], *(lesson["path"] for lesson in stored["lessons"])}


def test_a_phone_shows_the_lesson_and_runs_a_cell(browser):
    size = {"width": 390, "height": 844}
    with browser.context.browser.new_context(viewport=size, has_touch=True, is_mobile=True) as context:
        context.set_default_timeout(PATIENCE)
        phone = Site(context, browser.url)
        phone.open("00_start_here")
        assert phone.page.locator(".jp-Notebook").bounding_box()["width"] > 380
        expect(phone.page.get_by_text("tap a cell")).to_be_visible()
        phone.page.locator(".jp-CodeCell .cm-content").first.tap()
        phone.page.get_by_role("button", name="Run cell").first.tap()
        expect(phone.panel("Set-up check")).to_be_in_viewport()


def test_the_workshop_runs_on_uploads_and_survives_a_closed_tab(browser, tmp_path):
    (tmp_path / "rooms.json").write_text(json.dumps({"tools": TOOLS}))
    browser.run("workshop")
    audit, decision = browser.panel("Tool audit"), browser.panel("Our decision")
    browser.upload(audit, tmp_path / "rooms.json")
    expect(audit).to_contain_text("rooms")
    expect(audit.get_by_role("button", name="Undo: Added rooms.json")).to_be_visible()
    browser.upload(audit, *tk.sample_logs().glob("*.jsonl"), nth=1)
    expect(decision.locator(".tk-view")).to_contain_text("Replayed both ways")
    decision.get_by_label("Because").fill("room to grow")
    expect(decision.locator(".tk-view")).to_contain_text("Because: room to grow")
    browser.wait_for_autosave()

    browser.run("workshop")
    expect(browser.panel("Our decision").get_by_label("Because")).to_have_value("room to grow")


def test_the_installed_kit_opens_the_downloaded_workspace(browser, tmp_path, home):
    work = browser.panel("My work")
    work.get_by_role("button", name="Pack my work").click()
    (tmp_path / "work.zip").write_bytes(browser.download(work.get_by_role("link", name=archive.NAME)))
    archive.unpack(tmp_path / "work.zip", {})
    assert tk.load_mine().catalog.names == ["book_room"]
    assert "find_a_tool" in progress.solved()
    assert "track delivery" in (home / "00_start_here.ipynb").read_text(encoding="utf-8")


def test_a_request_from_python_to_another_host_would_be_noticed(browser):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        elsewhere = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        with browser.context.expect_event("request", lambda request: request.url == elsewhere):
            browser.python(f"import js; js.fetch({elsewhere!r}).catch(lambda error: None)")
    assert set(browser.requests_elsewhere) == {elsewhere}
    browser.requests.clear()


def test_the_site_is_small_enough_to_send():
    assert sum(path.stat().st_size for path in SITE.rglob("*") if path.is_file()) < 60e6
