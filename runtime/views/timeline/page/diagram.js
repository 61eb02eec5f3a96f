// The machine of the selected event: its state, the edge just taken, and the way there, all in blue.
// The main path is straight and bold.
// An edge that many states share is drawn only once it is taken; a hint under its destination stands for it.

const drawings = new WeakMap();

function arrowOf(points, edgesAlong) {
  const [tip, tail] = [points.at(-1), points.at(-3)];
  const angle = (Math.atan2(tip.y - tail.y, tip.x - tail.x) * 180) / Math.PI;
  const line = points.filter((point, n) => n < points.length / 2 || Math.hypot(point.x - tip.x, point.y - tip.y) > 4);
  const main = edgesAlong.some((edge) => edge.main);
  return element(
    "svg:g",
    { class: classes({ arrow: true, main, grouped: edgesAlong.every((edge) => edge.grouped) }) },
    element("svg:title", {}, edgesAlong.map(edgeText).join("\n")),
    element("svg:path", { d: `M${line.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}` }),
    element("svg:polygon", {
      points: main ? "1,0 -10,5.5 -10,-5.5" : "0,0 -8,3.5 -8,-3.5",
      transform: `translate(${tip.x} ${tip.y}) rotate(${angle})`,
    }),
  );
}

function boxOf({ name, meaning, final }, { x, y }, hint, main) {
  const squeezed = name.length > 12 ? { textLength: BOX.width - 6, lengthAdjust: "spacingAndGlyphs" } : {};
  const hintX = main ? -6 : 0; // beside the bold arrow, which leaves at the middle
  return element(
    "svg:g",
    { class: classes({ state: true, final, main }), transform: `translate(${x} ${y})` },
    element("svg:title", {}, meaning),
    element("svg:rect", { x: -BOX.width / 2, y: -BOX.height / 2, ...BOX, rx: final ? 2 : 9 }),
    element("svg:text", squeezed, name),
    ...(hint ? [element("svg:text", { class: "hint", x: hintX, y: BOX.height / 2 + 8 }, hint)] : []),
  );
}

function drawingOf(machine) {
  const places = placesOf(machine);
  const [boxes, arrows, extent] = [new Map(), new Map(), [...places.values()]];
  const between = (source, dest) => machine.edges.filter((edge) => edge.source === source && edge.dest === dest);
  for (const edge of machine.edges) {
    if (arrows.has(edge)) continue;
    const [a, b] = [places.get(edge.source), places.get(edge.dest)];
    const others = [...places.values()].filter((place) => place !== a && place !== b);
    const along = between(edge.source, edge.dest);
    const leadsDownMainPath = along.some((each) => each.main) && a.y < b.y;
    const points = curveBetween(a, b, others, between(edge.dest, edge.source).length > 0 && !leadsDownMainPath);
    const arrow = arrowOf(points, along);
    for (const each of along) arrows.set(each, arrow);
    if (!along.every((each) => each.grouped)) extent.push(...points.map(({ x, y }) => ({ x, y, isLine: true })));
  }
  for (const state of machine.states) {
    const entries = machine.edges.filter((edge) => edge.dest === state.name);
    const drawn = new Set(entries.filter((edge) => !edge.grouped).map((edge) => edge.source));
    const hidden = new Set(entries.map((edge) => edge.source).filter((source) => !drawn.has(source))).size;
    const hint = hidden > 0 && `from ${counted(hidden, drawn.size ? "more state" : "state")}`;
    const isMain = machine.mainPaths.some((path) => path.states.includes(state.name));
    boxes.set(state.name, boxOf(state, places.get(state.name), hint, isMain));
  }
  const [[left, width], [top, height]] = [
    ["x", BOX.width / 2 + 10],
    ["y", BOX.height / 2 + 16],
  ].map(([axis, room]) => {
    const reach = (sign) => extent.reduce((most, at) => Math.max(most, sign * at[axis] + (at.isLine ? 6 : room)), 0);
    return [-reach(-1), reach(-1) + reach(1)];
  });
  return { boxes, arrows, width, viewBox: `${left} ${top} ${width} ${height}` };
}

function mainPathOf({ states, story }) {
  return element("li", {}, element("strong", {}, states.join(" → ")), remark(story));
}

function showDiagram({ edge, instance, place }) {
  const { machine } = edge;
  if (!drawings.get(machine)?.arrows.has(edge)) drawings.set(machine, drawingOf(machine));
  const { boxes, arrows, width, viewBox } = drawings.get(machine);
  const parts = [...new Set(arrows.values()), ...boxes.values()];
  for (const part of parts) part.classList.remove("visited", "source", "current");
  // The way here begins where the instance last left its first state.
  for (let n = place; n >= 0; n -= 1) {
    const taken = instance.events[n].edge;
    for (const part of [arrows.get(taken), boxes.get(taken.source)]) part.classList.add("visited");
    if (taken.source === machine.states[0].name) break;
  }
  boxes.get(edge.source).classList.add("source");
  for (const part of [arrows.get(edge), boxes.get(edge.dest)]) part.classList.add("current");
  const diagram = byId("diagram");
  diagram.setAttribute("viewBox", viewBox);
  diagram.style.maxWidth = `${width * 1.2}px`;
  diagram.replaceChildren(...parts);

  const { name } = instance.lane;
  const subject = instance.machine === "lock" ? `${name}, ${labelOf(instance.path)}` : name;
  byId("diagram-title").replaceChildren(`The ${machine.name} machine `, quiet(subject));
  byId("main-paths").replaceChildren(...machine.mainPaths.map(mainPathOf));
  byId("edge").textContent = `${edge.source} → ${edge.dest} on ${edgeText(edge)}`;
  byId("meaning").textContent = `${edge.dest}: ${machine.states.find((state) => state.name === edge.dest).meaning}`;
  const ways = machine.edges
    .filter((way) => way.source === edge.dest)
    .map((way) => `→ ${way.dest} on ${edgeText(way)}`);
  byId("ways").replaceChildren(...(ways.length ? ways : ["None."]).map((way) => element("li", {}, way)));
}
