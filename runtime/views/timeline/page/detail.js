// The selected change, message, span or event in full. Without a selection: each file's last change.

const LINKS_SHOWN = 200;
let detailShownFor = [];

const dateAndTime = (time) => `${localDay(time)} ${localClock(time)}`;

/** A heading and a list, or nothing if there are no items. */
function titledList(title, items, itemOf) {
  if (!items.length) return [];
  const lines = items.slice(0, LINKS_SHOWN).map((item) => element("li", {}, ...itemOf(item)));
  if (items.length > LINKS_SHOWN) lines.push(element("li", {}, quiet(`and ${items.length - LINKS_SHOWN} more`)));
  return [title && element("h3", {}, title), element("ul", { class: "links" }, ...lines)];
}

function entryLine(entry) {
  const isLastDay = localDay(entry.time) === localDay(endOfTime());
  const time = `${isLastDay ? "" : `${localDay(entry.time)} `}${localSeconds(entry.time)} `;
  const sentence = sentenceOf(entry) + (entry.undoneBy ? " (undone)" : "");
  return [
    entry === view.entry ? element("strong", {}, quiet(time), sentence) : entryLink(entry, quiet(time), sentence),
  ];
}

const sentenceLink = (entry) => entry && entryLink(entry, sentenceOf(entry));

/** The path from the top of its checkout, which is named after it. */
function fileInFull(path) {
  const checkout = checkoutOf(path);
  if (!checkout || checkout === path) return [fileLink(path, path)];
  return [fileLink(path, path.slice(checkout.length + 1)), quiet(` in ${fileName(checkout)}`)];
}

/** The command line of an entry or an instance, or why the page lacks it. */
function commandOf(subject) {
  if (!subject.command) return null;
  const text = commandLineOf(subject);
  if (text !== undefined) return element("pre", {}, text);
  if (!model.source.pc) return quiet("An export does not hold it.");
  return quiet(model.source.hasTexts ? "History no longer has it." : "To see it, run: bach timeline --diffs");
}

function authorOf({ partner, candidates, isLikely, isByGit }) {
  if (partner) return [partnerLink(partner), isLikely && quiet(" probably; nothing shows it for certain")];
  if (candidates) return [`unclear, since commands of ${listed(candidates)} may have been running`];
  return [isByGit ? "git" : "not known"];
}

function changeDetail(change) {
  const { id, path, task, means, undoes = [], undoneBy, isByGit } = change;
  const undone = undoes.map((number) => model.changes.get(number)).filter(Boolean);
  const facts = definitions([
    ["Author", ...authorOf(change)],
    ["Task", task],
    ["Command", commandOf(change)],
    ["How", means],
    ["File", ...fileInFull(path)],
    ["Undone", sentenceLink(undoneBy)],
    ["To undo it", !undoneBy && !isByGit && element("code", {}, `bach undo --change ${id}`)],
  ]);
  const body = [facts, ...diffOf(change), ...titledList("It takes back", undone, entryLine)];
  body.push(...titledList("All changes of this file, newest first", changesOf(path).reverse(), entryLine));
  return { title: `Change ${id}`, time: dateAndTime(change.time), sentence: sentenceOf(change), body };
}

function mailDetail(message) {
  const { id, sender, recipient, body: text, isCut } = message;
  const body = [
    definitions([
      ["From", partnerLink(sender)],
      ["To", partnerLink(recipient)],
    ]),
  ];
  if (text !== undefined) body.push(element("pre", { id: "body" }, text));
  if (text === undefined || isCut) {
    body.push(remark(`This page does not hold ${isCut ? "all of " : ""}its text. To read it, run:`));
    body.push(commandToRun(`bach msg read ${id}`));
  }
  return { title: `Message ${id}`, time: dateAndTime(message.time), sentence: sentenceOf(message), body };
}

/** What an event and a span both show of their instance. */
function instanceParts(instance, pairs) {
  const isOnOneFile = instance.files.length === 1;
  return [
    definitions([
      ["Command", commandOf(instance)],
      ["File", ...(isOnOneFile ? fileInFull(instance.files[0]) : [])],
      ...pairs,
    ]),
    ...titledList("Files at stake", isOnOneFile ? [] : instance.files, (path) => [fileLink(path)]),
    ...titledList("What it changed", instance.changes, entryLine),
  ];
}

function eventDetail(event) {
  const { instance, place } = event;
  const nearby = (other, word) =>
    other ? [sentenceLink(other), quiet(` ${duration(Math.abs(other.time - event.time))} ${word}`)] : [];
  const span = spanInFocus();
  const body = instanceParts(instance, [
    ["In short", span && spanLink(span, spanSentence(span))],
    ["Before", ...nearby(instance.events[place - 1], "earlier")],
    ["After", ...nearby(instance.events[place + 1], "later")],
  ]);
  return { title: `Event ${event.id}`, time: dateAndTime(event.time), sentence: sentenceOf(event), body };
}

/** The changes that the span's partner made in it: under a lock, those of its file. */
function changesDuring({ kind, instance, start, end }) {
  if (!["held", "working", "online"].includes(kind)) return [];
  const isOwn = (change) => change.lane === instance.lane && change.time >= start && change.time <= end;
  const changes = [...model.changes.values()].filter(isOwn);
  return kind === "held" ? changes.filter((change) => isAtOrBelow(change.path, instance.path)) : changes;
}

function spanDetail(span) {
  const { instance, opener, closer, noticedBy, ending, start, end } = span;
  const changes = changesDuring(span);
  const body = instanceParts(instance, [
    ["Task", changes.find((change) => change.task)?.task],
    ["Began", sentenceLink(opener)],
    ["Ended", sentenceLink(closer) ?? (end === Infinity && (isLive ? "not yet" : "not within this page"))],
    ["Noticed", sentenceLink(noticedBy) ?? (ending && "No event on this page records its end.")],
  ]);
  body.push(...titledList("Changed meanwhile", changes, entryLine));
  const hasEnd = Number.isFinite(end) && ending?.at !== null;
  const from = Number.isFinite(start) ? dateAndTime(start) : "";
  const until = hasEnd ? `to ${localDay(start) === localDay(end) ? localClock(end) : dateAndTime(end)}` : "";
  return {
    title: span.kind[0].toUpperCase() + span.kind.slice(1),
    time: `${from} ${until}`,
    sentence: spanSentence(span),
    body,
  };
}

function endingDetail(entry) {
  const time = entry.span.ending.at === null ? "at an unknown time" : `by ${dateAndTime(entry.time)}`;
  return { ...spanDetail(entry.span), title: "Presumed end", time, sentence: sentenceOf(entry) };
}

/** What stands in place of the last changes if there are none. */
function withoutChanges() {
  if (!model.entries.length) {
    const advice = "Nothing has happened yet. To have your agents' work shown here, run this, and start them anew:";
    return [remark(advice), commandToRun("bach agents install --user")];
  }
  const none = model.source.pc ? "No changes are shown." : "An export holds no changes.";
  return [remark(`${none} Click a bar or a line for more.`)];
}

function lastChangesDetail() {
  const lastByFile = new Map(view.entries.filter((entry) => entry.isChange).map((change) => [change.path, change]));
  const changes = [...lastByFile.values()].sort((one, other) => other.index - one.index);
  const body = changes.length ? titledList("", changes, entryLine) : withoutChanges();
  const title = isFiltered(view.filter) ? "Each file's last change that passes the filter" : "Each file's last change";
  return { title, time: "", sentence: "", body };
}

function currentDetail() {
  const { entry, span } = view;
  if (span) return spanDetail(span);
  if (!entry) return lastChangesDetail();
  if (entry.isChange) return changeDetail(entry);
  if (entry.kind === "mail") return mailDetail(entry);
  return entry.kind === "ending" ? endingDetail(entry) : eventDetail(entry);
}

function paintDetail() {
  const { entry, span, entries } = view;
  const key = span ? `bar ${span.key}` : entry?.key;
  const basis = [key, entries, model.diffs.get(entry?.id), span?.end === Infinity && view.time];
  if (basis.every((part, number) => part === detailShownFor[number])) return;
  const isAnother = key !== detailShownFor[0];
  detailShownFor = basis;
  const { title, time, sentence, body } = currentDetail();
  fill(byId("detail-title"), [`${title} `, quiet(time)]);
  fill(byId("sentence"), [sentence]);
  fill(byId("detail-body"), body);
  showRawFacts(entry);
  byId("detail-buttons").hidden = !hasSelection();
  // Not `disabled`, which would take the keyboard's focus away.
  byId("previous").ariaDisabled = !neighbour(-1);
  byId("next").ariaDisabled = !neighbour(1);
  document.body.classList.toggle("has-selection", hasSelection());
  if (isAnother) byId("detail").scrollTop = 0;
}
