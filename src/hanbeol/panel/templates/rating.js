// The three screens of the rating page, and its keys.

const REFERENCES_EACH_SIDE = 3;
const byId = (id) => document.getElementById(id);
const total = ROUND.items.length;
const points = ROUND.scale.length;
const rows = [...document.querySelectorAll(".criterion")];

let language = kept.get("language") ?? (navigator.language.startsWith("ko") ? "ko" : "en");
let answers = null;
// Past the last item is the closing screen.
let place = 0;
let savedFile = "";

const currentItem = () => answers?.items[place];

function say(name, values = {}) {
  return WORDS[language][name].replace(/\{(\w+)\}/g, (_, key) => ({ total, points, ...values })[key]);
}

function translate() {
  document.documentElement.lang = language;
  document.title = say("title");
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = say(element.dataset.word);
  for (const element of document.querySelectorAll("[data-en]")) element.textContent = element.dataset[language];
  byId("picture").alt = say("picture");
}

function render() {
  const item = currentItem();
  byId("welcome").hidden = Boolean(answers);
  byId("status").hidden = !answers;
  byId("rating").hidden = !item;
  byId("closing").hidden = !answers || Boolean(item);
  byId("no-storage").hidden = !kept.refused.size;
  byId("saved").textContent = savedFile && say("saved", { file: savedFile });
  if (!answers) return;
  const left = answers.unfinished.length;
  byId("rater").textContent = answers.rater;
  byId("bar").value = total - left;
  byId("progress").textContent = say("progress", { done: total - left });
  byId("verdict").textContent = left ? say("unfinished", { left }) : say("finished");
  byId("to-unfinished").hidden = !left;
  if (item) renderAnswer(answers.of(item));
}

function renderAnswer({ scores, comment }) {
  byId("position").textContent = say("position", { number: place + 1 });
  byId("previous").disabled = place === 0;
  // Setting it while someone types would break off a syllable that is being composed.
  if (byId("comment").value !== comment) byId("comment").value = comment;
  for (const row of rows) {
    for (const button of row.querySelectorAll("button")) {
      button.setAttribute("aria-checked", Number(button.value) === scores[row.dataset.key]);
    }
  }
}

function renderPictures(item) {
  const references = ROUND.references[item.references];
  const images = (sources) => sources.map((src) => Object.assign(new Image(), { src, alt: "" }));
  const side = Math.min(REFERENCES_EACH_SIDE, references.length >> 1);
  byId("rating").dataset.item = item.id;
  byId("picture").src = item.picture;
  byId("label").textContent = item.label;
  byId("intended").hidden = !item.label;
  byId("references").replaceChildren(...images(references));
  byId("no-originals").hidden = references.length > 0;
  byId("in-line").hidden = !side;
  byId("line").replaceChildren(...images([...references.slice(0, side), item.picture, ...references.slice(side, 2 * side)]));
}

function goTo(number) {
  answers.place = place = Math.max(0, Math.min(number, total));
  const item = currentItem();
  if (item) renderPictures(item);
  render();
  if (item) focusRow(Math.max(answers.firstGap(item), 0));
  else byId("save-at-end").focus({ preventScroll: true });
  scrollTo(0, 0);
}

// Past the last row is the Next button, where a digit too many changes nothing.
function focusRow(number) {
  (rows[Math.max(number, 0)] ?? byId("next")).focus({ preventScroll: true });
}

function focusedRow() {
  const number = rows.findIndex((row) => row.contains(document.activeElement));
  if (number >= 0) return number;
  const gap = answers.firstGap(currentItem());
  return gap < 0 || document.activeElement === byId("next") ? rows.length : gap;
}

function change(edit) {
  answers.change(currentItem(), edit);
  savedFile = "";
  render();
}

// A score of 0 is none.
function rate(number, score) {
  if (number >= rows.length) return;
  change(({ scores }) => (scores[rows[number].dataset.key] = score || undefined));
  focusRow(number + 1);
}

function begin(rater) {
  answers = rater ? new Answers(rater) : null;
  savedFile = "";
  thisTab.set("rater", rater);
  if (answers) {
    kept.set("last-rater", rater);
    goTo(answers.place);
  } else {
    byId("name").value = kept.get("last-rater") ?? "";
    render();
    byId("name").select();
    byId("name").focus();
  }
}

function save() {
  const href = URL.createObjectURL(new Blob([answers.csv], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: answers.fileName }).click();
  savedFile = answers.fileName;
  render();
}

// Letters go by their place on the keyboard, so that they work while it is set to Korean.
function actionFor(event) {
  const { key, code, target } = event;
  if (!answers || event.isComposing || event.altKey) return null;
  if (event.ctrlKey || event.metaKey) return code === "KeyS" ? save : null;
  if (target === byId("comment")) {
    if (key === "Escape") return () => focusRow(focusedRow());
    return key === "Enter" && !event.shiftKey ? () => goTo(place + 1) : null;
  }
  if (key === "ArrowLeft") return () => goTo(place - 1);
  if (!currentItem()) return null;
  if (key === "Enter" && target.matches("button") && target !== byId("next")) return null;
  if (key === "Enter" || key === "ArrowRight") return () => goTo(place + 1);
  if (key === "ArrowUp" || key === "Backspace") return () => focusRow(focusedRow() - 1);
  if (key === "ArrowDown") return () => focusRow(focusedRow() + 1);
  if (code === "KeyC") return () => byId("comment").focus();
  const digit = (/^(\d)$/.exec(key) ?? /^Digit(\d)$/.exec(code))?.[1];
  return digit && Number(digit) <= points ? () => rate(focusedRow(), Number(digit)) : null;
}

document.addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  // A key that is held too long must not rate or skip anything more.
  if (!event.repeat || event.key.startsWith("Arrow")) action();
});

rows.forEach((row, number) => {
  for (const button of row.querySelectorAll("button")) {
    // A later click clears the score, but the second half of a double click does not.
    button.onclick = ({ detail }) => {
      const clears = detail === 1 && button.getAttribute("aria-checked") === "true";
      rate(number, clears ? 0 : Number(button.value));
    };
  }
});

byId("welcome").onsubmit = (event) => {
  event.preventDefault();
  begin(byId("name").value.normalize("NFC").trim());
};
byId("language").onclick = () => {
  language = language === "ko" ? "en" : "ko";
  kept.set("language", language);
  translate();
  render();
  if (currentItem()) focusRow(focusedRow());
};
byId("comment").oninput = () => change((answer) => (answer.comment = byId("comment").value));
byId("previous").onclick = byId("back").onclick = () => goTo(place - 1);
byId("next").onclick = () => goTo(place + 1);
byId("save").onclick = byId("save-at-end").onclick = save;
byId("to-unfinished").onclick = () => goTo(answers.items.indexOf(answers.unfinished[0]));
byId("change-rater").onclick = () => begin("");
addEventListener("storage", render);
addEventListener("beforeunload", (event) => {
  if (answers && kept.refused.size && !savedFile) event.preventDefault();
});

translate();
begin(thisTab.get("rater"));
