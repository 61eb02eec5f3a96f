// The page's start.

/** Runs once the first batch is in the model. */
function begin() {
  wirePickers(); // first, since it unhides what the others measure
  painters.push(paintSide, paintNow, paintDetail);
  for (const wire of [wireLanes, wireLaneNames, wirePointer, wireOverview, wireList, wireControls, wireAddress]) wire();
  followAddress();
}

wireTheme();
if (isLive) {
  followLog();
} else {
  absorb(writtenData);
  begin();
}
