// Stacks the lanes that have something to show, and gives bars that overlap rows of their own.
//
// From top to bottom a lane has the agent's activity with the marks on it, its bars, and a line with a tick for each
// lesser event. Bars beyond the first rows are counted in one more row, until the reader unfolds the lane.

const BAR_ROWS = 3;
const UNFOLDED_BAR_ROWS = 300;
const LANE_ORDER = ["pc", "partner", "nobody"];
const TICKS_HEIGHT = 9;
const LANE_PADDING = 3;

const rowHeight = () => (fingerOrNarrow.matches ? 28 : 19);

/** The name of an entry's mark, or null if a tick will do. */
function markOf({ kind, isAlarming }) {
  if (kind === "event" || kind === "command") return isAlarming ? "trouble" : null;
  return kind;
}

/** For each lane what it shows and where: `top` counts from the first lane's, and the other heights do too. */
function stackedLanes(entries, spans, unfolded) {
  const stacked = new Map();
  const placed = (lane) => {
    if (!stacked.has(lane)) {
      stacked.set(lane, { lane, marks: [], mailReceived: [], ticks: [], activity: [], bars: [], line: [] });
    }
    return stacked.get(lane);
  };
  for (const entry of entries) {
    placed(entry.lane)[markOf(entry) ? "marks" : "ticks"].push(entry);
    if (entry.recipientLane) placed(entry.recipientLane).mailReceived.push(entry);
  }
  for (const span of spans) placed(span.instance.lane)[SPAN_KINDS[span.kind].band].push(span);

  const rank = ({ lane }) => LANE_ORDER.indexOf(lane.kind);
  const name = ({ lane }) => `${lane.name} ${lane.pc}`;
  const lanes = [...stacked.values()];
  lanes.sort((one, other) => rank(one) - rank(other) || alphabetically(name(one), name(other)));
  let top = 0;
  for (const each of lanes) {
    const isUnfolded = unfolded.has(each.lane.key);
    Object.assign(each, packedRows(each.bars, isUnfolded ? UNFOLDED_BAR_ROWS : BAR_ROWS), { isUnfolded });
    Object.assign(each, heightsOf(each, top));
    top += each.height;
  }
  return { lanes, height: top };
}

/** Puts each bar into the first row that is free. Those for which none is are `hidden`. */
function packedRows(bars, limit) {
  const [rows, hidden] = [[], []];
  for (const span of bars) {
    const free = rows.find((row) => row.at(-1).end <= span.start);
    if (free) free.push(span);
    else if (rows.length < limit) rows.push([span]);
    else hidden.push(span);
  }
  return { rows, hidden };
}

function heightsOf({ marks, mailReceived, activity, rows, hidden, isUnfolded }, top) {
  const hasMarksRow = marks.length > 0 || mailReceived.length > 0 || activity.length > 0 || rows.length === 0;
  const marksTop = top + LANE_PADDING;
  const barsTop = marksTop + (hasMarksRow ? rowHeight() : 0);
  const moreTop = barsTop + rows.length * rowHeight();
  const ticksTop = moreTop + (hidden.length || isUnfolded ? rowHeight() : 0);
  const height = Math.max(ticksTop + TICKS_HEIGHT - top, fingerOrNarrow.matches ? 44 : 36);
  return { top, height, marksTop, barsTop, moreTop, ticksTop };
}
