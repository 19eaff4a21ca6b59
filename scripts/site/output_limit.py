"""Runs in the browser's Python. Without it, a loop that prints freezes the page and its Stop button."""

import sys
from collections.abc import Callable
from typing import Any

ROOM = 1_000  # for one cell. A write takes 1, and 1 more for every 100 characters. A display takes 25.
CUT = "\n… The rest of this cell's output is not shown. If the cell never ends, click ■ above the lesson.\n"


class Limit:
    """Drops what a cell shows, once the cell has used up its room."""

    def __init__(self, shell: Any) -> None:
        self.used = 0
        self.cut(shell.display_pub, "publish", lambda *_: 25)
        self.cut(shell.display_pub, "clear_output", lambda *_: 1)
        shell.events.register("pre_run_cell", self.start_cell)
        shell.execution_count -= 1  # this file is not one of the learner's cells

    def start_cell(self, cell: object) -> None:
        self.used = 0
        for stream in (sys.stdout, sys.stderr):  # IPython puts their `write` back after each cell
            self.cut(stream, "write", lambda text: 1 + len(text) // 100)

    def cut(self, owner: object, method: str, cost: Callable[..., int]) -> None:
        send = getattr(owner, method)

        def send_if_room(*arguments: Any, **options: Any) -> None:
            if self.used <= ROOM:
                send(*arguments, **options)
                self.used += cost(*arguments)
                if self.used > ROOM:
                    type(sys.stdout).write(sys.stdout, CUT)  # the stream's own method has no limit

        setattr(owner, method, send_if_room)


Limit(sys.modules["IPython"].get_ipython())
