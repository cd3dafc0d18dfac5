"use strict";

const PAGE_SIZE = 50;
const SIGNS = { failed: "✗", unanswered: "!", asr_fallback: "~", passed: "✓", unscored: "–" };
const TONES = { "✗": "bad", "!": "warn", "~": "warn", "–": "quiet", "✓": "good", "·": "quiet", "": "field" };
const ORDER = Object.keys(SIGNS);
const FILTERS = {
  all: () => true,
  failed: (c) => c.state === "failed",
  new: (c) => c.state === "failed" && !c.known,
  known: (c) => c.known,
  unanswered: (c) => c.state === "unanswered",
  fallback: (c) => c.state === "asr_fallback",
  unscored: (c) => c.state === "unscored",
  suspect: (c) => c.suspect,
  passed: (c) => c.state === "passed",
};

const byId = (id) => document.getElementById(id);
const { rows, shared, groups, sounds } = JSON.parse(byId("data").textContent);
const cases = rows.map(readCase);
const view = { matches: [], page: 0 };

function readCase([line, flags, text, outcome, confidence, lines, facts, expected, found, foundIn, misheard], position) {
  const [state, known, suspect, file] = shared[flags];
  const rank = ORDER.indexOf(state) * 2 + known;
  return { position, line, file, state, known, suspect, rank, text, outcome: shared[outcome], confidence, lines, facts, expected, found, foundIn, misheard };
}

// One for one, so that offsets stay right: control characters and direction overrides.
function visible(text) {
  return text
    .replace(/[\x00-\x1f]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)))
    .replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, "\ufffd");
}

// Strings become text nodes, so users' text is never read as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return node;
}

function marked(text, marks) {
  const points = Array.from(text); // Offsets count code points, not UTF-16 units.
  const parts = [];
  let done = 0;
  for (const [start, end, label] of marks) {
    const [name, sign] = shared[label];
    const from = Math.max(start, done); // Of two that overlap, the later gets what is left.
    parts.push(points.slice(done, from).join(""));
    parts.push(element("mark", TONES[sign], points.slice(from, end).join(""), element("small", "", name)));
    done = Math.max(end, from);
  }
  return element("bdi", "", ...parts, points.slice(done).join(""));
}

function comparison(c) {
  const head = element("tr", "", ...["", "expected", "got", ""].map((title) => element("th", "", title)));
  const body = c.lines.map((id, index) => {
    const [sign, name, expected, got, note] = shared[id];
    const confidence = index === 0 && c.confidence !== null ? ` ${c.confidence}` : "";
    return element("tr", TONES[sign],
      element("th", "", element("span", "sign", sign), name),
      element("td", "", expected),
      element("td", "", got, element("span", "quiet", confidence)),
      element("td", "note", note));
  });
  return element("table", "", head, ...body);
}

function player(sound) {
  return Object.assign(element("audio", ""), { controls: true, src: `data:audio/mpeg;base64,${sound}` });
}

function heardWord(word) {
  if (typeof word === "string") return [word, " "];
  return [element("mark", "bad", element("del", "", word[0]), word.every(Boolean) ? " " : "", element("ins", "", word[1])), " "];
}

function detail(c) {
  const facts = ["stories", "e2e"].includes(document.body.dataset.mode) ? [] : [["expected", marked(c.text, c.expected)]];
  if (c.found.length) facts.push(["got", marked(c.foundIn || c.text, c.found)]);
  if (c.misheard) facts.push(["misheard", element("bdi", "", ...c.misheard.flatMap(heardWord))]);
  if (sounds[c.position]) facts.unshift(["clip", player(sounds[c.position])]);
  const shownAlready = ([label, content]) => label === "heard" && c.found.length && content === (c.foundIn || c.text);
  facts.push(...c.facts.map((id) => shared[id]).filter((fact) => !shownAlready(fact)));
  const list = facts.flatMap(([label, content]) => [element("dt", "", label), element("dd", "", content)]);
  return element("div", "detail", element("dl", "", ...list), c.lines.length ? comparison(c) : "");
}

function caseRow(c) {
  const words = { known: "known", suspect: c.suspect };
  const tags = ["known", "suspect"].filter((tag) => c[tag]).map((tag) => element("span", `tag ${tag}`, words[tag]));
  const sign = element("span", `sign ${TONES[SIGNS[c.state]]}`, SIGNS[c.state]);
  sign.title = c.state;
  const row = element("details", "case", element("summary", "",
    sign,
    element("span", "line", c.file ? `${c.file}:${c.line}` : String(c.line)),
    element("bdi", "text", c.text),
    element("span", "outcome", ...tags, c.state === "passed" ? "" : c.outcome)));
  row.addEventListener("toggle", () => row.append(detail(c)), { once: true });
  return row;
}

// As in scoring: case, punctuation and the kind of apostrophe make no difference.
function plain(text) {
  const letters = text.normalize("NFKC").toLowerCase().replace(/[\p{Cf}'’`´]/gu, "");
  return letters.replace(/[^\p{L}\p{M}\p{N}\p{S}]+/gu, " ").trim();
}

// Cases share most of their labels, so each is made plain only once.
const plainLabels = new Map();
function plainLabel(label) {
  if (!plainLabels.has(label)) plainLabels.set(label, plain(label));
  return plainLabels.get(label);
}

// Only what the row or its detail shows.
function searchable(c) {
  const labels = [c.state === "passed" ? "" : c.outcome, c.suspect || ""];
  for (const id of c.lines) labels.push(...shared[id]);
  for (const id of c.facts) labels.push(shared[id][1]);
  return `${plain(c.text)}\n${labels.map(plainLabel).join("\n")}`;
}

// The address holds the filter, so that Back undoes it and it can be shared.
function filter() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const [show, order] = ["show", "order"].map((id) => {
    const { options } = byId(id);
    return (byId(id).value = ([...options].find(({ value }) => value === wanted.get(id)) ?? options[0]).value);
  });
  const typed = wanted.get("search") ?? "";
  if (byId("search").value !== typed) byId("search").value = typed;
  const sought = plain(typed);
  const words = sought.split(" ").filter(Boolean);
  const found = (c) => words.every((word) => String(c.line) === word || (c.words ??= searchable(c)).includes(word));
  const group = /^\d+$/.test(wanted.get("group")) && groups[wanted.get("group")];
  const pool = group ? group[1].map((position) => cases[position]) : cases;
  view.matches = pool.filter(FILTERS[show]).filter(found);
  // A group comes in its own order, which the sort by rank keeps among equals.
  const key = order === "failures" ? "rank" : "position";
  const isExact = (c) => words.length > 0 && (String(c.line) === sought || c.words?.startsWith(`${sought}\n`));
  view.matches.sort((a, b) => !!isExact(b) - !!isExact(a) || a[key] - b[key]);
  byId("group").hidden = !group;
  byId("group-title").textContent = group ? visible(group[0]) : "";
  showPage(0);
}

function choose(id) {
  const wanted = new URLSearchParams(location.hash.slice(1));
  // One step back for a search, not one for each letter.
  const goesOn = id === "search" && wanted.has(id);
  wanted.set(id, byId(id).value);
  history[goesOn ? "replaceState" : "pushState"](null, "", `#${wanted}`);
  filter();
}

function go(address) {
  if (address !== location.hash) history.pushState(null, "", address);
  follow();
}

function follow() {
  filter();
  if (location.hash.includes("=")) byId("cases").scrollIntoView();
}

function showPage(page) {
  view.page = page;
  const total = view.matches.length;
  const start = page * PAGE_SIZE;
  const end = Math.min(start + PAGE_SIZE, total);
  const [first, last, all] = [start + 1, end, total].map((number) => number.toLocaleString("en"));
  byId("rows").replaceChildren(...view.matches.slice(start, end).map(caseRow));
  byId("range").textContent = total ? `${first}–${last} of ${all}` : "No case matches";
  byId("previous").disabled = page === 0;
  byId("next").disabled = end === total;
}

for (const option of [...byId("show").options]) {
  const count = cases.filter(FILTERS[option.value]).length;
  const redundant = option.value === "new" && !cases.some(FILTERS.known);
  if (option.value !== "all" && (!count || redundant)) option.remove();
}
for (const id of ["search", "show", "order"]) byId(id).addEventListener("input", () => choose(id));
for (const [id, step] of [["previous", -1], ["next", 1]]) byId(id).addEventListener("click", () => showPage(view.page + step));
byId("clear").addEventListener("click", () => go("#show=all"));
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
  if (link.matches(".search")) byId("search").focus();
});
document.addEventListener("play", ({ target }) => {
  for (const other of document.querySelectorAll("audio")) if (other !== target) other.pause();
}, true);
addEventListener("hashchange", follow);
byId("browser").hidden = false;
follow();
