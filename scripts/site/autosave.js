// Saves the open files, and keeps two tabs from overwriting each other's work.
// JupyterLab's own autosave waits ten times as long as the last save took, which can be minutes.
import { button, dismiss, element, notify } from "./notices.js";
import { backupPath, isStale } from "./updates.js";

const busy = new Set();

/** Saves this tab's changes. If it has none, it takes up those of another tab. */
async function update(context, contents) {
  if (context.model.dirty) return context.save();
  const stored = await contents.get(context.path, { content: false });
  const changed = stored.last_modified !== context.contentsModel.last_modified;
  if (changed && !context.model.dirty && !isStale()) await context.revert();
}

/** Takes the place of the "File Changed" question, in which Shift+Enter would choose Overwrite. */
async function keepBoth(path, contents, ours) {
  const backup = await backupPath(path, contents);
  const { type, format, content } = await contents.get(path, { content: true });
  await contents.save(backup, { type, format, content });
  const text = `You also changed this file in another tab. That version is kept as ${backup}, in the file list.`;
  notify("tk-two-tabs", "status", element("p", {}, text, button("Close", () => dismiss("tk-two-tabs"))));
  return contents.save(path, ours);
}

function updateAll() {
  const contents = window.jupyterapp?.serviceManager.contents;
  for (const { context } of window.jupyterapp?.shell.widgets("main") ?? []) {
    if (!context?.isReady || busy.has(context)) continue;
    context._raiseConflict = (_, ours) => keepBoth(context.path, contents, ours);
    busy.add(context);
    update(context, contents).finally(() => busy.delete(context));
  }
}

setInterval(updateAll, 5000);
addEventListener("focus", updateAll);
