// Places a machine's states on a grid and bends its arrows around them, so that the page needs no Graphviz.
// The search is seeded: a machine looks the same in every timeline.

const BOX = { width: 88, height: 26 };
const CELL = { width: 116, height: 64 };
const COLUMNS = 4;
const FEW_STATES = 6;
const SEARCHED_STATES = 30;

const turn = (a, b, c) => Math.sign((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
const cross = (a, b, c, d) => turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0;

function isInTheWay(cell, a, b) {
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const share = ((cell.x - a.x) * dx + (cell.y - a.y) * dy) / (dx * dx + dy * dy);
  return share > 0.01 && share < 0.99 && Math.hypot(a.x + share * dx - cell.x, a.y + share * dy - cell.y) < 0.5;
}

/** Short arrows that point down, cross no other and pass no state are cheap. The first state belongs at the top. */
function untidiness(cells, links, finals) {
  const isLarge = cells.length > FEW_STATES;
  let cost = cells[0].y * 20;
  cells.forEach(
    (cell, state) => (cost += cell.y * (finals[state] ? -0.2 : 0.2) + (isLarge && state && !cell.y ? 5 : 0)),
  );
  links.forEach(([from, to], number) => {
    const [a, b] = [cells[from], cells[to]];
    cost += (a.x - b.x) ** 2 * 0.5 + (a.y - b.y) ** 2 * 0.4 + (from < to && b.y <= a.y ? 0.6 + a.y - b.y : 0);
    for (const cell of cells) if (isInTheWay(cell, a, b)) cost += 6;
    for (let n = 0; n < number; n += 1) if (cross(a, b, cells[links[n][0]], cells[links[n][1]])) cost += 4;
  });
  return cost;
}

/** Simulated annealing over swaps of two cells. The first cells are the states', and the others are empty. */
function cellsFor(links, finals) {
  const count = finals.length;
  const columns = count > FEW_STATES ? COLUMNS : 2;
  const size = columns * (Math.ceil(count / columns) + (count > FEW_STATES ? 3 : 1));
  const cells = Array.from({ length: size }, (_, n) => ({ x: n % columns, y: Math.floor(n / columns) }));
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  let best = { cells: cells.slice(0, count), cost: Infinity };
  const tries = count > SEARCHED_STATES ? 0 : count * 150;
  for (let round = 0; round < 5; round += 1) {
    let cost = Infinity;
    for (let left = tries; left > 0; left -= 1) {
      const [one, other] = [Math.floor(random() * count), Math.floor(random() * size)];
      const swap = () => ([cells[one], cells[other]] = [cells[other], cells[one]]);
      swap();
      const tried = untidiness(cells.slice(0, count), links, finals);
      if (tried < cost - ((5 * left) / tries) * Math.log(random())) cost = tried;
      else swap();
      if (cost < best.cost) best = { cells: cells.slice(0, count), cost };
    }
  }
  return best.cells;
}

/** The centre of each state, by name. Grouped edges are mostly hidden, so they have no say. */
function placesOf({ states, edges }) {
  const number = (name) => states.findIndex((state) => state.name === name);
  const links = new Map();
  for (const { source, dest, grouped } of edges) {
    const link = [number(source), number(dest)];
    if (!grouped && source !== dest && !links.has(`${link[1]},${link[0]}`)) links.set(`${link}`, link);
  }
  const cells = cellsFor(
    [...links.values()],
    states.map((state) => state.final),
  );
  const rank = (cell, axis) => new Set(cells.map((each) => each[axis]).filter((value) => value < cell[axis])).size;
  const spread = states.length > FEW_STATES ? 1 : 1.5;
  const place = (cell) => ({ x: rank(cell, "x") * CELL.width * spread, y: rank(cell, "y") * CELL.height * spread });
  return new Map(states.map(({ name }, n) => [name, place(cells[n])]));
}

const isInside = (point, centre, gap) =>
  Math.abs(point.x - centre.x) < BOX.width / 2 + gap && Math.abs(point.y - centre.y) < BOX.height / 2 + gap;

function sampled(pointAt) {
  return Array.from({ length: 121 }, (_, n) => pointAt(n / 120));
}

/** The points of an arrow from box to box: the flattest curve that touches the fewest others. */
function curveBetween(a, b, others, hasTwin) {
  if (a === b) {
    const loop = (t) => ({ x: a.x + 26 - 7 * Math.sin(2 * Math.PI * t), y: a.y - 18 + 10 * Math.cos(2 * Math.PI * t) });
    return sampled(loop).filter((point) => !isInside(point, a, 1));
  }
  const length = Math.hypot(b.x - a.x, b.y - a.y);
  const bends = [hasTwin ? 16 : 0, 30, -30, 55, -55, 80, -80, 110, -110, 140, -140].filter(
    (bend) => !hasTwin || bend > 0,
  );
  const curves = bends.map((bend) => {
    const via = {
      x: (a.x + b.x) / 2 - (bend * (b.y - a.y)) / length,
      y: (a.y + b.y) / 2 + (bend * (b.x - a.x)) / length,
    };
    const along = (t, axis) => (1 - t) ** 2 * a[axis] + 2 * t * (1 - t) * via[axis] + t ** 2 * b[axis];
    const points = sampled((t) => ({ x: along(t, "x"), y: along(t, "y") }));
    const touches = points.filter((point) => others.some((other) => isInside(point, other, 5))).length;
    return { touches, points: points.filter((point) => !isInside(point, a, 1) && !isInside(point, b, 2)) };
  });
  return curves.reduce((best, curve) => (curve.touches < best.touches ? curve : best)).points;
}
