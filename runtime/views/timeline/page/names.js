// Shortens names and paths so that different ones stay different. It cuts between graphemes, so never inside an emoji.

const FILE_NAME_LENGTH = 36;
const LINE_LENGTH = 200;
const PC_NAME_LENGTH = 18;
const segmenter = new Intl.Segmenter("en", { granularity: "grapheme" });

const graphemesOf = (text) => Array.from(segmenter.segment(text), ({ segment }) => segment);
const partsOfPath = (path) => path.split(path.startsWith("/") ? "/" : /[/\\]/);
const fileName = (path) => partsOfPath(path).at(-1) || path;

function isAtOrBelow(path, folder) {
  return path.startsWith(folder) && (path.length === folder.length || "/\\".includes(path[folder.length]));
}

/** As much of a text of any length as a line could show. */
function startOf(text) {
  return text.length <= LINE_LENGTH ? text : `${graphemesOf(text.slice(0, LINE_LENGTH)).slice(0, -2).join("")}…`;
}

/** The text, or as much of its start and its end as `fits`. Empty if next to nothing does. */
function cutInTheMiddle(text, fits) {
  if (fits(text)) return text;
  const letters = graphemesOf(text);
  const keeping = (count) => {
    const [head, tail] = [Math.ceil(count / 2), Math.floor(count / 2)];
    return `${letters.slice(0, head).join("")}…${letters.slice(letters.length - tail).join("")}`;
  };
  let [fitting, tooMany] = [0, letters.length];
  while (tooMany - fitting > 1) {
    const count = (fitting + tooMany) >> 1;
    if (fits(keeping(count))) fitting = count;
    else tooMany = count;
  }
  return fitting > 1 ? keeping(fitting) : "";
}

/** How many elements all these lists have in common at their start. */
function sharedStart([first, ...others]) {
  const differing = first.findIndex((value, place) => others.some((other) => other[place] !== value));
  return differing < 0 ? first.length : differing;
}

/** The groups of names that have the same label, by a map from name to label. */
function lookAlikes(labels) {
  return [...Map.groupBy(labels.keys(), (name) => labels.get(name)).values()].filter((group) => group.length > 1);
}

/** A label that `fits` for each name. Those that would look alike show where they differ, or else get a number. */
function distinctLabels(names, fits) {
  const labels = new Map(names.map((name) => [name, cutInTheMiddle(name, fits)]));
  for (const group of lookAlikes(labels)) {
    const letters = group.map(graphemesOf);
    const start = Math.max(0, sharedStart(letters) - 1);
    group.forEach((name, number) =>
      labels.set(name, cutInTheMiddle(`…${letters[number].slice(start).join("")}`, fits)),
    );
  }
  const stillAlike = lookAlikes(labels).flat();
  stillAlike.forEach((name, number) => labels.set(name, cutInTheMiddle(`${number + 1}: ${name}`, fits)));
  return labels;
}

/** A label for each path: its file's name, after the nearest folder that tells it from the others of that name. */
function pathLabels(paths) {
  const namesakes = Map.groupBy(paths, fileName);
  const isShort = (text) => text.length <= FILE_NAME_LENGTH;
  const names = distinctLabels([...namesakes.keys()], isShort);
  const labels = new Map();
  for (const [name, group] of namesakes) {
    const folders = group.length > 1 ? tellingFolders(group) : [""];
    group.forEach((path, number) => labels.set(path, folders[number] + names.get(name)));
  }
  return labels;
}

/** What goes before the file name that these paths share: `src/`, or `fix/…/` where the nearer folders are alike. */
function tellingFolders(paths) {
  const upwards = paths.map((path) => partsOfPath(path).slice(0, -1).reverse());
  const nearest = (folders, count) => folders.slice(0, count).reverse().join("/");
  const counts = new Map();
  for (const folders of upwards) {
    for (let count = 1; count <= folders.length; count += 1) {
      counts.set(nearest(folders, count), (counts.get(nearest(folders, count)) ?? 0) + 1);
    }
  }
  const needed = upwards.map((folders) => {
    const place = folders.findIndex((_, each) => counts.get(nearest(folders, each + 1)) === 1);
    return folders.slice(0, place < 0 ? folders.length : place + 1).reverse();
  });
  const whole = needed.map((folders) => folders.map((folder) => `${folder}/`).join(""));
  const brief = needed.map((folders, number) => (folders.length > 1 ? `${folders[0]}/…/` : whole[number]));
  const uses = Map.groupBy(brief, String);
  return brief.map((label, number) => (uses.get(label).length === 1 ? label : whole[number]));
}
