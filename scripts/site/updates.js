// Keeps the learner's copies of the lessons, with the same record as working_folder.py. It overwrites no edit.
import { button, dismiss, element, notify, reloadButton } from "./notices.js";

export const BUILD = import.meta.url.split("/").at(-2);
const NEWEST = `toolsearch-kit build at ${new URL("..", import.meta.url)}`; // a key in the browser's storage
const UPDATED = "The course was updated in another tab. Reload this page before you open a lesson.";

const response = await fetch(new URL("lessons.json", import.meta.url));
const { record, lessons, texts } = await response.json();

/** Whether the copies now belong to another build than this tab's Python. */
export const isStale = () => (localStorage[NEWEST] ?? BUILD) !== BUILD;

/** Brings the copies up to date before JupyterLite reads any file. */
export function installLessons(app) {
  const contents = app.serviceManager.contents;
  const copies = new Copies(contents);
  localStorage[NEWEST] = BUILD;
  // The lesson in the address goes first, so that it does not wait for the others.
  const first = lessons.find(({ path }) => path === new URLSearchParams(location.search).get("path"));
  const firstReady = first && copies.origins().then((origins) => copies.renew(first, origins));
  const ready = Promise.allSettled([firstReady]).then(() => copies.prepare()).then(
    (changed) => offer(changed, copies, app),
    (error) => notify("tk-changed", "alert", element("p", {}, `The lessons could not be stored: ${error}`, reloadButton())),
  );
  contents.get = async (path, options) => {
    await (first?.path === path ? firstReady.catch(() => ready) : ready);
    if (isStale() && options?.type === "notebook" && options.content) throw new Error(UPDATED);
    return copies.get(path, options);
  };
}

class Copies {
  constructor(contents) {
    this.contents = contents;
    this.get = contents.get.bind(contents);
  }

  /** Adds what is missing, and renews the lessons without edits. Returns the others that have changed. */
  async prepare() {
    const paths = [record, ...lessons.map(({ path }) => path)];
    const folders = new Set(paths.map((path) => path.split("/").slice(0, -1).join("/")).filter(Boolean));
    const [origins] = await Promise.all([
      this.origins(),
      ...Array.from(folders, (folder) => this.add(folder, { type: "directory" })),
      ...Object.entries(texts).map(([path, text]) => this.add(path, textFile(text))),
    ]);
    const renewed = await Promise.all(lessons.map((lesson) => this.renew(lesson, origins)));
    await this.note(origins, lessons.filter((_, index) => renewed[index]));
    return lessons.filter((_, index) => !renewed[index]);
  }

  /** Whether the copy is now one of this build's lesson. */
  async renew(lesson, origins) {
    const origin = origins[lesson.path] ?? lesson.released; // the fingerprint that the copy began with
    if ((await this.add(lesson.path, notebookFile(lesson))) || origin === lesson.fingerprint) return true;
    const copy = await this.fingerprint(lesson.path);
    if (copy === origin) await this.contents.save(lesson.path, notebookFile(lesson));
    return copy === origin || copy === lesson.fingerprint;
  }

  /** Gives a lesson a fresh copy, and returns the path that the old one now has. */
  async reset(lesson) {
    const backup = await backupPath(lesson.path, this);
    await this.contents.rename(lesson.path, backup);
    await this.add(lesson.path, notebookFile(lesson));
    await this.note(await this.origins(), [lesson]);
    return backup;
  }

  origins() {
    const stored = this.get(record, { content: true, format: "text" });
    return stored.then(({ content }) => ({ ...JSON.parse(content).lessons })).catch(() => ({}));
  }

  /** As in working_folder.py, but without empty cells: running a lesson's last cell adds one. */
  async fingerprint(path) {
    try {
      const { content } = await this.get(path, { content: true, format: "json" });
      const sources = content.cells.map(({ source }) => [source].flat().join("")).filter(Boolean);
      const json = `[${sources.map((source) => JSON.stringify(source)).join(", ")}]`;
      const ascii = json.replace(/[^ -~]/g, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`);
      const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(ascii));
      return Array.from(new Uint8Array(digest), (byte) => hex(byte, 2)).join("");
    } catch {
      return "unknown"; // so it counts as edited
    }
  }

  /** Stores a file unless it is there, and returns whether it did. */
  async add(path, model) {
    const missing = !(await exists(path, this));
    if (missing) await this.contents.save(path, model);
    return missing;
  }

  /** Records that these lessons were copied from this build. */
  note(origins, copied) {
    for (const { path, fingerprint } of copied) origins[path] = fingerprint;
    return this.contents.save(record, textFile(JSON.stringify({ version: 1, lessons: origins })));
  }
}

const exists = (path, files) => files.get(path).then(() => true, () => false);

/** The first free name of the form NAME.backup-1.ipynb among these `files`. */
export async function backupPath(path, files) {
  for (let number = 1; ; number++) {
    const backup = path.replace(/(\.\w+)?$/, `.backup-${number}$1`);
    if (!(await exists(backup, files))) return backup;
  }
}

const notebookFile = ({ notebook }) => ({ type: "notebook", format: "json", content: notebook });
const textFile = (content) => ({ type: "file", format: "text", content });
const hex = (number, digits) => number.toString(16).padStart(digits, "0");

/** Lists the lessons that changed after the learner edited them, until that is put off for this visit. */
function offer(changed, copies, app) {
  if (!changed.length || sessionStorage[NEWEST] === BUILD) return;
  const open = (path) => app.commands.execute("docmanager:open", { path });
  const rows = changed.map((lesson) => {
    const take = button("Take the new one", async () => {
      take.disabled = true;
      const backup = await copies.reset(lesson);
      row.replaceChildren(`Your copy is kept as ${backup}.`, button("Open it", () => open(backup)));
      await open(lesson.path);
    });
    const row = element("p", {}, lesson.path, take);
    return row;
  });
  const close = button("Close", () => {
    sessionStorage[NEWEST] = BUILD;
    dismiss("tk-changed");
  });
  const text = "These lessons have a new version. You edited them, so you still have yours. If you take the new one, yours is kept too.";
  notify("tk-changed", "status", element("p", {}, text, close), ...rows);
}
