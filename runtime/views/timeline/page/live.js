// Follows the log: asks server.py for what is new, and goes on asking while the server is away.

const NEWS_PAUSE = 250;
const OUTLOOK_PAUSE = 2000;
const RETRY_PAUSE = 1000;
const ANSWER_TIMEOUT = 60e3;
const QUIET_REDRAW = 1000; // without news, only the clock moves
const MOST_EVENTS = 75_000; // beyond this the page starts over with the newest, so that its memory stays bounded

const connection = { cursor: null, build: null, diffsAskedFor: new Set() };
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** What the server has said is wrong, in words for the reader. */
class Refusal extends Error {}

async function ask(path, parameters = {}) {
  const query = new URLSearchParams({ token: new URLSearchParams(location.search).get("token"), ...parameters });
  const response = await fetch(`${path}?${query}`, { signal: AbortSignal.timeout(ANSWER_TIMEOUT) });
  if (!response.ok) throw new Refusal(await response.text());
  return response.json();
}

/** With an error, says that the page is out of date, and why. */
function showConnection(error) {
  const cause =
    error instanceof Refusal ? error.message : "The server does not answer. To start it: bach timeline --live";
  const asOf = view.time === null ? "" : `This is how things stood at ${localSeconds(view.time)}. `;
  fill(byId("trouble"), [error && asOf + cause]);
  fill(byId("connection"), [error ? "Reconnecting…" : "Live"]);
  document.body.classList.toggle("is-cut-off", Boolean(error));
}

function takeNews(batch) {
  const isFirst = connection.build === null;
  if (!isFirst && connection.build !== batch.build) return location.reload();
  if (!batch.isContinuation) connection.diffsAskedFor.clear();
  const isNews = absorb(batch);
  const isDue = isNews || Math.abs(batch.time - view.time) >= QUIET_REDRAW;
  Object.assign(connection, { build: batch.build, cursor: model.events.length > MOST_EVENTS ? null : batch.cursor });
  present.now = batch.now;
  if (isDue) advanceTo(batch.time);
  if (isFirst) return begin();
  if (isNews) refresh();
  return isDue ? redraw() : paintNow();
}

/** A page that is not in sight asks for nothing. */
async function keepAsking(request, take, milliseconds, onError) {
  for (;;) {
    let answer = null;
    try {
      if (!document.hidden) answer = await request();
    } catch (error) {
      onError(error);
      await pause(RETRY_PAUSE);
      continue;
    }
    if (answer) take(answer);
    await pause(document.hidden ? NEWS_PAUSE : milliseconds);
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
  const askForNews = () => ask("news", connection.cursor === null ? {} : { cursor: connection.cursor });
  const onNews = (batch) => {
    showConnection(null);
    takeNews(batch);
  };
  const onOutlook = (outlook) => {
    present.outlook = outlook;
    paintNow();
  };
  keepAsking(askForNews, onNews, NEWS_PAUSE, showConnection);
  keepAsking(
    () => ask("outlook"),
    onOutlook,
    OUTLOOK_PAUSE,
    () => onOutlook(null),
  );
}
