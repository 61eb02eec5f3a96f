// A change's diff, with the numbers of its lines; or where the page has none, the commands that show it.

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const LINE_CLASSES = { "+": "added", "-": "removed", " ": "kept" };

function diffLines(lines) {
  let [oldNumber, newNumber] = [0, 0];
  return lines.map((line) => {
    const hunk = HUNK.exec(line);
    if (hunk) [oldNumber, newNumber] = [Number(hunk[1]), Number(hunk[2])];
    const kind = LINE_CLASSES[line[0]] ?? "hunk";
    const number = { added: newNumber, kept: newNumber, removed: oldNumber }[kind] ?? "";
    if (kind === "kept" || kind === "removed") oldNumber += 1;
    if (kind === "kept" || kind === "added") newNumber += 1;
    return element("div", { class: kind, "data-number": number }, line);
  });
}

const commandToRun = (text) => element("pre", { class: "run" }, text);

function commandsForDiff({ shellWord, before }) {
  const parts = [remark("This page does not hold the diff. For a page that does, run:")];
  parts.push(commandToRun(shellWord ? `bach timeline --diffs --path ${shellWord}` : "bach timeline --diffs"));
  if (shellWord && before) {
    parts.push(remark("Or, for all that has changed in the file from just before this change until now:"));
    parts.push(commandToRun(`bach llm diff ${shellWord} --version ${before}`));
  }
  return parts;
}

function diffOf(change) {
  if (isLive) askForDiff(change);
  const diff = model.diffs.get(change.id);
  if (!diff) return isLive ? [remark("Fetching the diff…")] : commandsForDiff(change);
  const { lines, added, removed, note } = diff;
  if (!lines.length) return [remark(note)];
  return [
    element("h3", {}, "Diff ", quiet(`+${added} −${removed}`)),
    element("div", { id: "diff", tabindex: 0, role: "group", "aria-label": "Diff" }, ...diffLines(lines)),
    note && remark(note),
  ];
}
