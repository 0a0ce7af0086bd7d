// One rater's answers: their order, their keeping, and their CSV.

// The browser's storage, with a copy in memory of whatever that refuses.
class Shelf {
  constructor(kind) {
    this.kind = kind;
    this.refused = new Map();
  }

  get(name) {
    if (this.refused.has(name)) return this.refused.get(name);
    try {
      return JSON.parse(window[this.kind].getItem(`hanbeol/${ROUND.code}/${name}`));
    } catch {
      return null;
    }
  }

  set(name, value) {
    try {
      window[this.kind].setItem(`hanbeol/${ROUND.code}/${name}`, JSON.stringify(value));
      this.refused.delete(name);
    } catch {
      this.refused.set(name, value);
    }
  }
}

const kept = new Shelf("localStorage");
const thisTab = new Shelf("sessionStorage");

// Each answer is stored by itself and read afresh, so that a second tab cannot undo the first one's.
class Answers {
  constructor(rater) {
    this.rater = rater;
    this.prefix = `rater/${encodeURIComponent(rater.toLowerCase())}`;
    this.items = shuffled(ROUND.items, ROUND.code + this.prefix);
  }

  of(item) {
    return kept.get(`${this.prefix}/${item.id}`) ?? { scores: {}, comment: "" };
  }

  change(item, edit) {
    const answer = this.of(item);
    edit(answer);
    kept.set(`${this.prefix}/${item.id}`, answer);
  }

  // The number of an item's first criterion with no score, or -1.
  firstGap(item) {
    const { scores } = this.of(item);
    return ROUND.criteria.findIndex(({ key }) => !scores[key]);
  }

  get unfinished() {
    return this.items.filter((item) => this.firstGap(item) >= 0);
  }

  get place() {
    return kept.get(`${this.prefix}/place`) ?? 0;
  }

  set place(number) {
    kept.set(`${this.prefix}/place`, number);
  }

  get fileName() {
    return `ratings-${ROUND.code}-${this.rater.replace(/[^\p{L}\p{N}]+/gu, "_")}.csv`;
  }

  // With a byte order mark, without which Excel takes UTF-8 for the system's code page.
  get csv() {
    const keys = ROUND.criteria.map(({ key }) => key);
    const rows = ROUND.items.map((item) => {
      const { scores, comment } = this.of(item);
      const marks = keys.map((key) => scores[key] ?? "");
      return [textCell(this.rater), item.id, textCell(item.label), ...marks, textCell(comment), ROUND.version];
    });
    const header = ["rater", "item", "label", ...keys, "comment", "version"];
    return `\ufeff${[header, ...rows].map((row) => row.join(",")).join("\r\n")}\r\n`;
  }
}

// The apostrophe keeps a spreadsheet from running the cell as a formula.
function textCell(text) {
  const plain = text.replace(/(?!\n)[\p{Cc}\u2028\u2029]/gu, " ").trim();
  return `"${plain.replace(/^[=+\-@＝＋－＠]/, "'$&").replaceAll('"', '""')}"`;
}

// The same for the same seed, so that a rater's order outlasts a reload.
function shuffled(items, seed) {
  const ranked = items.map((item) => ({ item, rank: hash(seed + item.id) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

function hash(text) {
  let state = 0;
  for (const char of `${text}....`) {
    state = Math.imul(state ^ char.codePointAt(0), 0x9e3779b1);
    state ^= state >>> 15;
  }
  return state;
}
