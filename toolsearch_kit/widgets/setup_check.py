"""The set-up check. It needs a click, because imports can pass while widgets stay invisible."""

from markupsafe import Markup

from toolsearch_kit.base.browser import IN_BROWSER
from toolsearch_kit.base.render.html import note, render
from toolsearch_kit.course.lessons.setup import setup_report
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.panel import Panel


class SetupCheck(Panel):
    """A button that tries the kit out and gives one line to send back."""

    def __init__(self) -> None:
        super().__init__(
            "Set-up check", [controls.row(self.button("Check my set-up", self._check, primary=True))]
        )

    def _check(self) -> Markup:
        ready, line = setup_report()
        return render("widgets/setup_check.html", ready=ready, line=line)

    def draw(self) -> Markup:
        return Markup()

    def preview(self) -> Markup:
        advice = (
            "When you come back to a lesson, run its cells again from the top. If this cell then shows no "
            "button, widgets are not showing. Reload the page."
        )
        if not IN_BROWSER:
            advice += " If that fails, close JupyterLab and start it with: toolsearch-kit lab"
        return note("info", advice)
