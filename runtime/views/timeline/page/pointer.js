// Clicking, dragging and the wheel on the lanes.

/** What is painted under the pointer, or close beside it. A mark wins over the activity that it lies on. */
function targetAt({ offsetX: x, offsetY }) {
  const y = offsetY + laneBox.scrollTop;
  const reach = fingerOrNarrow.matches ? 16 : 6;
  const outside = (value, low, high) => Math.max(low - value, value - high, 0);
  const distance = (target) => Math.hypot(outside(x, target.left, target.right), outside(y, target.top, target.bottom));
  const isBackdrop = ({ span }) => span && SPAN_KINDS[span.kind].band !== "bars";
  const cost = (target) => distance(target) + (isBackdrop(target) ? reach / 2 : 0);
  const near = targets.filter((target) => distance(target) <= reach);
  return near.reduce((best, target) => (cost(target) <= cost(best) ? target : best), near[0]);
}

function describeTarget({ entry, span, folded }) {
  if (folded) return "Show or hide the bars that do not fit";
  return span ? spanSentence(span) : `${localClock(entry.time)} ${sentenceOf(entry)}`;
}

function onClick(pointer) {
  const { entry, span, folded } = targetAt(pointer) ?? {};
  if (folded) toggleUnfolded(folded);
  else if (span) selectSpan(span);
  else select(entry);
}

function onHover(pointer) {
  const target = pointer.buttons ? null : targetAt(pointer);
  laneCanvas.title = target ? describeTarget(target) : "";
  laneCanvas.style.cursor = target ? "pointer" : "grab";
}

/** Where the lanes or the page can scroll, the wheel does that, and zooms only with Ctrl. */
function onWheel(wheel) {
  const canScroll = [laneBox, document.documentElement].some((box) => box.scrollHeight > box.clientHeight);
  if (wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY)) {
    pan((wheel.deltaX || wheel.deltaY) / plot.width);
  } else if (wheel.ctrlKey || !canScroll) {
    zoom(1.003 ** wheel.deltaY, timeAt(Math.max(wheel.offsetX, plot.left)));
  } else {
    return;
  }
  wheel.preventDefault();
}

/**
 * Wraps a handler that selects. On a narrow screen a selection rearranges the page and covers its lower part, so
 * afterwards the page scrolls to where what was tapped stands as before, or just above the selection.
 */
function keepingInSight(handler) {
  return (click) => {
    const topOfTapped = () => click.currentTarget.getBoundingClientRect().top;
    const before = topOfTapped();
    handler(click);
    if (!narrowScreen.matches || !hasSelection()) return;
    const covered = click.clientY + 2 * rowHeight() - byId("detail").getBoundingClientRect().top;
    scrollBy(0, topOfTapped() - before + Math.max(0, covered));
  };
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
  canvas.addEventListener("click", (pointer) => !hasMoved && click(pointer));
  canvas.addEventListener("lostpointercapture", () => (origin = null));
}

function wirePointer() {
  let grabbed = 0;
  onPointer(laneCanvas, {
    down: (x) => (grabbed = timeAt(x)),
    drag: (_, x) => showStretch(view.start + grabbed - timeAt(x), view.end - view.start),
    click: keepingInSight(onClick),
  });
  laneCanvas.addEventListener("dblclick", zoomToSelected);
  laneCanvas.addEventListener("mousemove", onHover);
  laneCanvas.addEventListener("wheel", onWheel, { passive: false });
}
