// Shows one lesson at a time, with the course map as the way around. The markup is in course.html.
const MOST_OPEN = 3; // each open lesson has a Python of its own

const visit = new URL(location);
visit.searchParams.set("mode", "single-document");
history.replaceState(null, "", visit);
// JupyterLite would add an address without the lesson at each step, so that Back never leaves.
const pushState = history.pushState.bind(history);
history.pushState = () => {};

while (!window.jupyterapp) await new Promise((resolve) => setTimeout(resolve, 10));
const { commands, shell, serviceManager, restored } = window.jupyterapp;
const map = document.getElementById("tk-map");
const pathOf = (link) => new URL(link.href).searchParams.get("path");

// The address names the open lesson, and no layout is stored, so a visit starts only one Python.
serviceManager.workspaces.save = async () => {};
// JupyterLite would show the first lesson in the file list, and so open the list.
const execute = commands.execute.bind(commands);
commands.execute = async (id, args) => (id === "docmanager:show-in-file-browser" ? undefined : execute(id, args));
await restored;

let recent = [];
function follow() {
  const current = shell.currentWidget;
  if (!current?.context) return;
  const address = new URL(location);
  if (address.searchParams.get("path") !== current.context.path) {
    address.searchParams.set("path", current.context.path);
    pushState(null, "", address);
  }
  if (matchMedia("(max-width: 760px)").matches) shell.collapseLeft();
  if (!current.sessionContext) return;
  recent = [current, ...recent.filter((lesson) => lesson !== current && !lesson.isDisposed)];
  recent.splice(MOST_OPEN).forEach(close);
}

async function close(lesson) {
  if (lesson.context.model.dirty) await lesson.context.save();
  await lesson.sessionContext.shutdown();
  lesson.dispose();
}

async function showProgress() {
  const file = serviceManager.contents.get(".toolsearch-kit/progress.json", { content: true, format: "text" });
  const text = ({ content, format }) => (format === "base64" ? atob(content) : content); // as Firefox gives it
  const solved = await file.then((model) => JSON.parse(text(model)).solved).catch(() => []);
  for (const row of map.querySelectorAll("li")) {
    const exercises = row.dataset.exercises.split(" ");
    const done = exercises.filter((name) => solved.includes(name)).length;
    const link = row.querySelector("a");
    link.ariaCurrent = pathOf(link) === shell.currentWidget?.context?.path;
    row.querySelector("output").value = `${done === exercises.length ? "✓ " : ""}${done} of ${exercises.length}`;
  }
}

const rows = [...map.querySelectorAll("li")];
map.querySelector("select").onchange = ({ target: { value } }) => {
  const route = value.split(" ").map((number) => rows.find((row) => row.dataset.number === number));
  map.querySelector("ol").replaceChildren(...(value ? route : rows));
  showProgress();
};
map.onbeforetoggle = showProgress;
map.onclick = (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  map.hidePopover();
  commands.execute("docmanager:open", { path: pathOf(link) });
};
// A lesson's link to another one holds that file's content, which a new tab would show as JSON.
document.addEventListener("auxclick", (event) => {
  const link = event.button === 1 && event.target.closest('a[href^="blob:"]');
  if (!link) return;
  event.preventDefault();
  link.click();
});

document.getElementById("jp-menu-panel").prepend(document.getElementById("tk-controls").content);
document.getElementById("tk-run").onclick = () => commands.execute("notebook:run-cell-and-select-next");
document.getElementById("tk-files").onclick = () =>
  shell.leftCollapsed ? shell.activateById("filebrowser") : shell.collapseLeft();

shell.mode = "single-document";
shell.toggleTopInSimpleModeVisibility();
shell.toggleSideTabBarVisibility("left");
shell.toggleSideTabBarVisibility("right");
shell.collapseLeft();
shell.currentChanged.connect(follow);
follow();
if (!visit.searchParams.has("path")) map.showPopover();
