"""The site after an update, on a bad connection, and where it cannot save."""

import os
import shutil
import subprocess
import threading
from urllib.parse import urlsplit
from zipfile import ZipFile

import nbformat
import pytest
from playwright.sync_api import expect

from scripts.run_released import RELEASE
from scripts.site.publish import publish
from scripts.site.wheels import KIT, PACKAGES
from tests.browser.jupyter import PATIENCE
from tests.site.lite import SITE, Host, site
from toolsearch_kit.course.lessons.notebooks import all_fresh
from toolsearch_kit.course.workspace.working_folder import fingerprint

OPENED, EDITED, UNCHANGED = "00_start_here", "extras/errors_in_the_wild", "02_regex_search"


class PagesHost(Host):
    """A host with the caching header of GitHub Pages."""

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=600")
        super().end_headers()


@pytest.fixture
def folder(tmp_path):
    """A copy of the site from long ago, which a browser keeps in its cache even without a header."""
    copy = shutil.copytree(SITE, tmp_path / "site")
    for path in copy.rglob("*"):
        os.utime(path, (1e9, 1e9))
    return copy


def publish_newer(folder):
    """The last step of a build, with a new module in the kit, and two lessons that need it."""
    [build] = folder.glob("build-*")
    with ZipFile(build / KIT, "a") as kit:
        kit.writestr("toolsearch_kit/newer.py", "WORD = 'newer'")
    notebooks = all_fresh()
    for name in (OPENED, EDITED):
        notebooks[f"{name}.ipynb"].cells.insert(0, nbformat.v4.new_code_cell("import toolsearch_kit.newer"))
    return publish(build, notebooks), notebooks


def stored(browser, name):
    read = "async path => (await jupyterapp.serviceManager.contents.get(path, {content: true})).content"
    return browser.page.evaluate(read, f"{name}.ipynb")


def edit(browser, name, notebook):
    notebook.cells.append(nbformat.v4.new_code_cell("my_answer = 'è 🚲'"))
    browser.put(name, notebook)
    return fingerprint(notebook)


def offered(browser):
    return browser.page.locator("#tk-changed p", has_text="Take the new one").filter(has_text=".ipynb")


@pytest.mark.parametrize("host", [Host, PagesHost])
def test_a_return_after_an_update_gets_the_new_build_whole_and_loses_nothing(folder, host):
    with site(folder=folder, host=host) as browser:
        page, bookmark = browser.page, f"{browser.url}lab/index.html?path={OPENED}.ipynb"
        page.goto(browser.url)
        page.goto(bookmark)
        browser.wait_for_python(OPENED)
        browser.python("import toolsearch_kit as tk; tk.exercise('find_a_tool').check('track delivery')")
        mine = {name: edit(browser, name, all_fresh()[f"{name}.ipynb"]) for name in (EDITED, UNCHANGED)}
        page.goto("about:blank")

        build, notebooks = publish_newer(folder)
        page.goto(bookmark)
        browser.wait_for_python(OPENED)
        expect(page.locator(".jp-Notebook")).to_contain_text("import toolsearch_kit.newer")
        assert browser.python("from toolsearch_kit.newer import WORD; print(WORD)") == "newer"
        assert "find_a_tool" in browser.python("print(open('/drive/.toolsearch-kit/progress.json').read())")
        assert {name: fingerprint(stored(browser, name)) for name in mine} == mine

        expect(offered(browser)).to_contain_text([EDITED])
        expect(offered(browser)).to_have_count(1)
        browser.command("docmanager:open", path=f"{EDITED}.ipynb")
        expect(page.locator(".jp-Notebook:visible")).to_contain_text("my_answer")
        page.get_by_role("button", name="Take the new one").click()
        expect(page.locator(".jp-Notebook:visible")).not_to_contain_text("my_answer")
        expect(page.locator("#tk-changed")).to_contain_text(f"kept as {EDITED}.backup-1.ipynb")
        assert fingerprint(stored(browser, f"{EDITED}.backup-1")) == mine[EDITED]
        assert fingerprint(stored(browser, EDITED)) == fingerprint(notebooks[f"{EDITED}.ipynb"])

        page.goto(browser.url)
        expect(page.locator("body")).to_contain_text(build)


def test_a_tab_from_before_the_update_opens_no_new_lesson(folder):
    with site(folder=folder) as browser:
        old = browser.page
        old.goto(f"{browser.url}lab/index.html")
        old.wait_for_function("window.jupyterapp?.commands.hasCommand('docmanager:open')")
        publish_newer(folder)
        new = browser.context.new_page()
        new.goto(f"{browser.url}lab/index.html?workspace=new")
        new.wait_for_function("window.jupyterapp")
        old.evaluate("path => { jupyterapp.commands.execute('docmanager:open', {path}) }", f"{OPENED}.ipynb")
        expect(old.get_by_text("The course was updated in another tab")).to_be_visible()


def test_the_copies_of_the_first_release_are_known_without_a_record(folder):
    def released(name):
        text = subprocess.check_output(["git", "show", f"{RELEASE}:notebooks/{name}.ipynb"], cwd=SITE.parent)
        return nbformat.reads(text.decode(), as_version=4)

    _, notebooks = publish_newer(folder)
    with site(folder=folder) as browser:
        browser.page.goto(f"{browser.url}lab/index.html")
        browser.page.wait_for_function("window.jupyterapp")
        stored(browser, OPENED)  # waits until the lessons are stored
        browser.page.evaluate("jupyterapp.serviceManager.contents.delete('.toolsearch-kit')")
        only_run = released(OPENED)
        only_run.cells.append(nbformat.v4.new_code_cell())
        browser.put(OPENED, only_run)
        mine = edit(browser, EDITED, released(EDITED))

        browser.page.reload()
        expect(offered(browser)).to_contain_text([EDITED])
        expect(offered(browser)).to_have_count(1)
        assert fingerprint(stored(browser, OPENED)) == fingerprint(notebooks[f"{OPENED}.ipynb"])
        assert fingerprint(stored(browser, EDITED)) == mine


@pytest.mark.parametrize("name", [KIT, PACKAGES, "pyodide.asm.wasm", "worker.js", "lessons.json"])
def test_a_failed_download_is_told(folder, name):
    next(folder.glob(f"build-*/{name}")).unlink()
    with site(folder=folder) as browser:
        browser.page.goto(f"{browser.url}lab/index.html?path={OPENED}.ipynb")
        expect(browser.page.get_by_text("could not be downloaded. Check your connection")).to_be_visible()


def test_a_reload_recovers_from_a_download_that_broke_off():
    class Breaking(PagesHost):
        broken = True

        def copyfile(self, source, target):
            target.write(source.read(1000 if self.broken and self.path.endswith(".wasm") else -1))

    with site(host=Breaking) as browser:
        browser.page.goto(f"{browser.url}lab/index.html?path={OPENED}.ipynb")
        expect(browser.page.get_by_text("Python could not be downloaded")).to_be_visible()
        Breaking.broken = False
        with browser.page.expect_navigation():
            browser.page.get_by_role("button", name="Reload", exact=True).click()
        browser.wait_for_python(OPENED)


def test_a_cell_that_is_run_while_python_is_loading_waits_for_it():
    arrives = threading.Event()

    class Slow(PagesHost):
        def copyfile(self, source, target):
            if self.path.endswith(".wasm"):
                arrives.wait(PATIENCE / 1000)
            super().copyfile(source, target)

    with site(host=Slow) as browser:
        page = browser.page
        page.goto(f"{browser.url}lab/index.html?path={OPENED}.ipynb")
        expect(page.get_by_text("Python is loading")).to_be_visible()
        page.locator(".jp-CodeCell .cm-content").first.click()
        page.keyboard.press("Shift+Enter")
        arrives.set()
        expect(browser.panel("Set-up check").get_by_role("button", name="Check my set-up")).to_be_visible()


def test_the_welcome_page_fetches_python():
    with site() as browser, browser.page.expect_response(f"**/{PACKAGES}"):
        browser.page.goto(browser.url)
        expect(browser.page.get_by_text("will not be saved")).to_be_hidden()


def test_plain_http_is_told_before_the_learner_starts():
    def from_disk(route):
        path = SITE / urlsplit(route.request.url).path.lstrip("/")
        route.fulfill(path=path) if path.is_file() and path.stat().st_size < 1e6 else route.abort()

    with site() as browser:
        browser.context.route("**/*", from_disk)  # no request leaves the browser
        for page in ("index.html", "lab/index.html"):
            browser.page.goto(f"http://course.invalid/{page}")
            expect(browser.page.get_by_text("will not be saved here")).to_be_visible()
