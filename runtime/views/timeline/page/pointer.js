// Clicking, dragging and the wheel on the lanes.

/** The event that began the span under the pointer, or else the lane's nearest one. */
function eventAt({ offsetX: x, offsetY }) {
  const y = offsetY + laneBox.scrollTop;
  const lane = offsetY > AXIS && lanes.find(({ top, height }) => y >= top && y < top + height);
  if (!lane || x < plot.left) return null;
  const span = lane.spans.findLast(
    (each) =>
      !each.isDimmed && y >= rowTop(each) && y < rowTop(each) + ROW && x >= xOf(each.start) && x <= xOf(each.end) + 2,
  );
  if (span?.opener ?? span?.closer) return span.opener ?? span.closer;
  const distance = (event) => (event && view.passes[event.index] ? Math.abs(xOf(event.time) - x) : Infinity);
  const nearest = lane.events.reduce((best, event) => (distance(event) < distance(best) ? event : best), null);
  return distance(nearest) <= 40 ? nearest : null;
}

/** Calls `drag` with where the pointer went down and where it is, or `click` if it has hardly moved. */
function onPointer(canvas, { down, drag, click }) {
  let origin = null;
  let hasMoved = false;
  canvas.addEventListener("pointerdown", (pointer) => {
    if (pointer.button) return;
    [origin, hasMoved] = [pointer.offsetX, false];
    canvas.setPointerCapture(pointer.pointerId);
    down(origin);
  });
  canvas.addEventListener("pointermove", ({ offsetX }) => {
    if (origin !== null && (hasMoved ||= Math.abs(offsetX - origin) > 3)) drag(origin, offsetX);
  });
  canvas.addEventListener("pointerup", (pointer) => origin !== null && !hasMoved && click(pointer));
  canvas.addEventListener("lostpointercapture", () => (origin = null));
}

function wirePointer() {
  let grabbed = 0;
  onPointer(laneCanvas, {
    down: (x) => (grabbed = timeAt(x)),
    drag: (_, x) => showStretch(view.start + grabbed - timeAt(x), view.end - view.start),
    click: (pointer) => select(eventAt(pointer)),
  });
  laneCanvas.addEventListener("dblclick", zoomToSelected);
  laneCanvas.addEventListener("mousemove", (pointer) => {
    const event = eventAt(pointer);
    laneCanvas.title = event ? `${localClock(event.time)} ${event.sentence}` : "";
    laneCanvas.style.cursor = event ? "pointer" : "grab";
  });
  const onWheel = (wheel) => {
    const scrolls = [laneBox, document.documentElement].some((box) => box.scrollHeight > box.clientHeight);
    if (wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY))
      pan((wheel.deltaX || wheel.deltaY) / plot.width);
    else if (wheel.ctrlKey || !scrolls) zoom(1.003 ** wheel.deltaY, timeAt(Math.max(wheel.offsetX, plot.left)));
    else return;
    wheel.preventDefault();
  };
  laneCanvas.addEventListener("wheel", onWheel, { passive: false });
}
