// Shortens the user's long names, so that no two names on a page read the same.
//
// A short form keeps a name's start and its end. Where that makes two known names equal, both also
// keep a stretch in which they differ. The known names are those of the whole page, so a name has
// the same short form in each plot and table that gives it the same room.

// Names that are still equal with this many inner stretches are shown whole.
const MAX_STRETCHES = 4;
// Fewer letters than this between two ellipses cannot be read, so a short form may exceed its room.
const MIN_STRETCH = 3;
const SUBSCRIPT = /\[\d+(,\d+)?\]$/;

/** @type {Set<string>} */
const known = new Set();
/** @type {Map<number, Map<string, string>>} The known names' short forms, for each length. */
const formsByLength = new Map();

/** @param {string[]} names Are told apart from each other, and from those learned before. */
export function learnNames(names) {
  const before = known.size;
  for (const name of names) known.add(name);
  if (known.size > before) formsByLength.clear();
}

export function forgetNames() {
  known.clear();
  formsByLength.clear();
}

/**
 * Keeps the start, the end and a stretch around each of `places`, in about `length` letters. If
 * that leaves too little for each, only the stretches are kept, or else the start.
 * @param {string[]} letters
 * @param {number[]} places
 * @param {number} length
 */
function cut(letters, places, length) {
  if (letters.length <= length) return letters.join("");
  const gaps = places.length + 1;
  const share = Math.floor((length - gaps) / (gaps + 1));
  const width = Math.max(share, MIN_STRETCH);
  const hasRoom = share >= MIN_STRETCH;
  const endWidth = hasRoom ? length - gaps * (width + 1) : 0;
  const starts = places.map((place) => {
    const word = letters.slice(0, place).findLastIndex((each) => /[^\p{L}\p{N}]/u.test(each)) + 1;
    return Math.max(word, place - Math.floor(width / 2));
  });
  if (hasRoom || starts.length === 0) starts.push(0);
  const kept = letters.map(
    (_, i) => i >= letters.length - endWidth || starts.some((at) => i >= at && i < at + width),
  );
  const startsGap = (/** @type {number} */ i) => i === 0 || kept[i - 1];
  return letters.map((letter, i) => (kept[i] ? letter : startsGap(i) ? "…" : "")).join("");
}

/**
 * For each name, the index of its letter that the fewest others have there. The first wins a tie.
 * @param {string[][]} names
 */
function rarestPlaces(names) {
  /** @type {Map<string, number>[]} */
  const counts = [];
  for (const letters of names) {
    letters.forEach((letter, i) => {
      counts[i] ??= new Map();
      counts[i].set(letter, (counts[i].get(letter) ?? 0) + 1);
    });
  }
  return names.map((letters) => {
    const sharers = letters.map((letter, i) => counts[i].get(letter) ?? 0);
    return sharers.indexOf(Math.min(...sharers));
  });
}

/**
 * A different short form for each known name that is too long.
 * @param {number} length
 */
function shortForms(length) {
  const entries = [...known]
    .filter((name) => name.length > length)
    .map((name) => {
      const letters = [...name];
      /** @type {number[]} */
      const places = [];
      return { name, letters, places, form: cut(letters, places, length) };
    });
  for (;;) {
    /** @type {Map<string, typeof entries>} */
    const byForm = new Map(entries.map(({ form }) => [form, []]));
    for (const entry of entries) byForm.get(entry.form)?.push(entry);
    const clashes = [...byForm.values()].filter((group) => group.length > 1);
    if (clashes.length === 0) return new Map(entries.map(({ name, form }) => [name, form]));
    for (const group of clashes) {
      const rarest = rarestPlaces(group.map(({ letters }) => letters));
      for (const [i, entry] of group.entries()) {
        entry.places.push(rarest[i]);
        const { name, letters, places } = entry;
        entry.form = places.length > MAX_STRETCHES ? name : cut(letters, places, length);
      }
    }
  }
}

/**
 * A name in about `length` letters. An array's element, such as "x[3]", keeps its subscript.
 * @param {string} name
 * @param {number} length
 * @returns {string}
 */
export function shortName(name, length) {
  if (name.length <= length) return name;
  if (known.has(name)) {
    if (!formsByLength.has(length)) formsByLength.set(length, shortForms(length));
    return formsByLength.get(length)?.get(name) ?? name;
  }
  const subscript = name.match(SUBSCRIPT)?.[0];
  if (!subscript) return cut([...name], [], length);
  return shortName(name.slice(0, -subscript.length), length - subscript.length) + subscript;
}
