// Follows the log: asks server.py for what is new, and goes on asking while the server is away.

const NEWS_PAUSE = 250;
const OUTLOOK_PAUSE = 2000;
const RETRY_PAUSE = 500;
const ANSWER_TIMEOUT = 60e3;
const QUIET_REDRAW = 1000; // without news, only the clock moves
const MOST_EVENTS = 75_000; // beyond this the page starts over with the newest, so that its memory stays bounded

const connection = {
  cursor: null,
  build: null,
  needsAll: false, // the page has only the newest part of the log, or too much of it
  all: null, // the batch that is to replace what it has
  diffsAskedFor: new Set(),
};
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** Why there is no answer, in words for the reader. */
class NoAnswer extends Error {}

async function ask(path, parameters = {}) {
  const query = new URLSearchParams({ token: new URLSearchParams(location.search).get("token"), ...parameters });
  let response, text;
  try {
    response = await fetch(`${path}?${query}`, { signal: AbortSignal.timeout(ANSWER_TIMEOUT) });
    text = await response.text();
  } catch {
    throw new NoAnswer("The server does not answer. To start it, run: bach timeline --live");
  }
  if (!response.ok) throw new NoAnswer(text);
  return JSON.parse(text);
}

/** With an error, says that the page is out of date, and why. */
function showConnection(error) {
  const cause = error instanceof NoAnswer ? error.message : `The page has failed, so reload it: ${error}`;
  const asOf = view.time === null ? "" : `This is how things stood at ${localSeconds(view.time)}. `;
  fill(byId("trouble"), [error && asOf + cause]);
  fill(byId("connection"), [error ? "Reconnecting…" : "Live"]);
  document.body.classList.toggle("is-cut-off", Boolean(error));
}

/** Takes batches in, of which each continues the one before, and shows how things stand after the last. */
function takeNews(batches) {
  const [isFirst, last] = [connection.build === null, batches.at(-1)];
  if (batches.some((batch) => !batch.isContinuation)) connection.diffsAskedFor.clear();
  const isNews = batches.map(absorb).includes(true);
  const mustRedraw = isNews || Math.abs(last.time - view.time) >= QUIET_REDRAW;
  Object.assign(connection, { build: last.build, cursor: last.cursor });
  present.now = last.now;
  if (last.isOnlyTheNewest || model.events.length > MOST_EVENTS) connection.needsAll = true;
  if (mustRedraw) advanceTo(last.time);
  if (isFirst) begin();
  else if (isNews) refresh();
  if (mustRedraw) redraw();
  else paintNow();
}

/** A long log takes seconds, so the page opens on its newest part, unless its address selects something. */
async function nextBatches() {
  const { all, cursor } = connection;
  if (all) {
    const rest = await ask("news", { cursor: all.cursor });
    Object.assign(connection, { all: null, needsAll: false });
    return [all, rest];
  }
  if (cursor !== null) return [await ask("news", { cursor })];
  const selectsSomething = /^#\d+$|[#&](at|bar)=/.test(location.hash);
  return [await ask("news", selectsSomething ? {} : { newest: "" })];
}

async function askForNews() {
  const batches = await nextBatches();
  showConnection(null);
  if ([null, batches.at(-1).build].includes(connection.build)) takeNews(batches);
  else location.reload();
}

/** Runs beside the news, which take its answer in. */
async function askForAll() {
  if (connection.needsAll && !connection.all) connection.all = await ask("news");
}

function showOutlook(outlook) {
  present.outlook = outlook;
  paintNow();
}

async function askForOutlook() {
  showOutlook(await ask("outlook"));
}

/** A page that is out of sight asks for nothing. */
async function keepAsking(askOnce, milliseconds, onError) {
  for (;;) {
    try {
      if (!document.hidden) await askOnce();
      await pause(document.hidden ? NEWS_PAUSE : milliseconds);
    } catch (error) {
      onError(error);
      await pause(RETRY_PAUSE);
    }
  }
}

async function askForDiff({ id }) {
  if (connection.diffsAskedFor.has(id)) return;
  connection.diffsAskedFor.add(id);
  try {
    model.diffs.set(id, await ask("diff", { change: id }));
    redraw();
  } catch {
    await pause(RETRY_PAUSE);
    connection.diffsAskedFor.delete(id);
    if (view.entry?.isChange && view.entry.id === id) askForDiff(view.entry);
  }
}

function followLog() {
  byId("connection").hidden = false;
  byId("to-now").hidden = false;
  keepAsking(askForNews, NEWS_PAUSE, showConnection);
  keepAsking(askForAll, NEWS_PAUSE, showConnection);
  keepAsking(askForOutlook, OUTLOOK_PAUSE, (error) =>
    showOutlook({ conflicts: null, torch: `Not known. ${error.message}` }),
  );
}
