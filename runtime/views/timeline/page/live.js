// Follows the log: asks server.py for what is new, and goes on asking while the server is away.

const NEWS_PAUSE = 250;
const OUTLOOK_PAUSE = 2000;
const RETRY_PAUSE = 500;
const ANSWER_TIMEOUT = 60e3;
const QUIET_REDRAW = 1000; // without news, only the clock moves
const MOST_EVENTS = 75_000; // beyond this the page starts over with the newest, so that its memory stays bounded

const connection = { cursor: null, build: null, diffsAskedFor: new Set() };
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

function takeNews(batch) {
  const isFirst = connection.build === null;
  if (!batch.isContinuation) connection.diffsAskedFor.clear();
  const isNews = absorb(batch);
  const mustRedraw = isNews || Math.abs(batch.time - view.time) >= QUIET_REDRAW;
  Object.assign(connection, { build: batch.build, cursor: model.events.length > MOST_EVENTS ? null : batch.cursor });
  present.now = batch.now;
  if (mustRedraw) advanceTo(batch.time);
  if (isFirst) begin();
  else if (isNews) refresh();
  if (mustRedraw) redraw();
  else paintNow();
}

async function askForNews() {
  const batch = await ask("news", connection.cursor === null ? {} : { cursor: connection.cursor });
  showConnection(null);
  if ([null, batch.build].includes(connection.build)) takeNews(batch);
  else location.reload();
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
  keepAsking(askForOutlook, OUTLOOK_PAUSE, (error) =>
    showOutlook({ conflicts: null, torch: `Not known. ${error.message}` }),
  );
}
