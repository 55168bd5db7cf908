const FIRST_ROWS = 10;
const MORE_ROWS = 50;
const MAX_TOPICS = 300;
const BEFORE_A_MATCH = 30; // characters
const AFTER_A_MATCH = 140;
const RECORD = "#record=";
const USUAL_STATUSES = ["active", "unknown"];
const VERDICTS = { holding: "stopped", recurring: "still repeats" };

const [query, kind, topics, results, more, tally, reader] = [
  "query", "kind", "topics", "results", "more", "tally", "reader",
].map((id) => document.getElementById(id));
const records = await unpack(document.getElementById("library"));
const byPath = new Map(records.map((record) => [record.path, record]));
const article = reader.querySelector("article");
let terms = [];
let matches = records;
let listed = [];
let topic = "";
let picked = null;

async function unpack(holder) {
  const packed = atob(holder.textContent);
  holder.remove();
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < packed.length; i++) bytes[i] = packed.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function number(count) {
  return count.toLocaleString("en");
}

function hasTopic(record) {
  return record.topic !== `${record.kind}s`;
}

function countsOf(among, key) {
  const counts = new Map();
  for (const record of among) counts.set(record[key], (counts.get(record[key]) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
}

// Searching

// A phrase in quotes, a decision's number, or a word.
const TERM = /["“„«]([^"“”«»]+)["“”»]?(?=\s|$)|['‘](.+?)['’](?=\s|$)|adr[-_ #]*(\d+)[.,:;)]*(?=\s|$)|\S+/gi;

function termsOf(typed) {
  return [...typed.normalize().replaceAll("`", "").matchAll(TERM)].flatMap(([word, double, single, number]) => {
    if (number) return new RegExp(`\\bADR(?:[-_ ][a-z]+(?=[-_]))?[-_ #]*0*${Number(number)}(?!\\d)`, "i");
    if (/^\d+$/.test(word)) return new RegExp(`(?<!\\d)0*${word.replace(/^0+\B/, "")}(?!\\d)`); // 32 is not in 132
    const words = (double ?? single ?? word).trim();
    return /^["“„«]*$/.test(words) ? [] : new RegExp(loosely(words), "i");
  });
}

// Keyboards and editors disagree on quotes and dashes, and a phrase may run over the end of a line.
function loosely(words) {
  return words
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/['‘’ʼ]/g, "['‘’ʼ]")
    .replace(/["“”„]/g, '["“”„]')
    .replace(/[-‐‑–—]/g, "[-‐‑–—]")
    .replace(/\s+/g, "\\s+");
}

function textOf(html) {
  const characters = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'", "&amp;": "&" };
  return html.replace(/<[^>]*>|&[#\w]+;/g, (found) => characters[found] ?? "");
}

// Where a term may match, with what a match there is worth. The most telling place comes first. A status counts only
// as a whole, or "act" would find all that is active.
function placesOf(record) {
  return (record.places ??= [
    ["", record.number, 20],
    ["Status", record.status, 6, true],
    ["Receipt", VERDICTS[record.verdict] ?? "", 6, true],
    ["", record.title, 5],
    ["Summary", record.gist, 3],
    ...Object.entries(record.facts).map(([label, values]) => [label, values.join("; "), 3]),
    ["Topic", record.topic, 3],
    ["File", record.path, 3],
    ["Text", textOf(record.html), 1],
    ...record.terms.map((term) => ["Listed as", term, 1, true]),
  ].map(([label, text, worth, asWhole]) => ({ label, text: text.replaceAll("`", "").normalize(), worth, asWhole })));
}

function placeOf(record, term) {
  return placesOf(record).find(({ text, asWhole }) => (asWhole ? term.exec(text)?.[0] === text : term.test(text)));
}

// Every term must occur.
function score(record) {
  let total = record.live ? 0.5 : 0;
  for (const term of terms) {
    const place = placeOf(record, term);
    if (!place) return 0;
    total += place.worth;
  }
  return total;
}

// The words around each match that the title does not show.
function excerpts(record) {
  const found = [];
  for (const term of terms) {
    const { label, text } = placeOf(record, term);
    if (!label || found.some(([, words]) => term.test(words))) continue;
    const { index, 0: match } = term.exec(text);
    const [from, to] = [Math.max(index - BEFORE_A_MATCH, 0), index + match.length + AFTER_A_MATCH];
    const before = from ? `…${text.slice(from, index).replace(/^\S*\s/, "")}` : text.slice(0, index);
    found.push([label, before + text.slice(index, to) + (to < text.length ? "…" : "")]);
  }
  return found;
}

// A match may run across elements, as a phrase with a code span in it does.
function marked(holder) {
  if (!terms.length) return holder;
  holder.normalize();
  const walker = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const anyTerm = new RegExp(terms.map((term) => term.source).join("|"), "gi");
  const found = [...nodes.map((node) => node.data).join("").matchAll(anyTerm)];
  let [start, next] = [0, 0];
  for (const node of nodes) {
    const end = start + node.length;
    const parts = [];
    let done = 0;
    while (next < found.length && found[next].index < end) {
      const [from, to] = [Math.max(found[next].index - start, 0), found[next].index + found[next][0].length - start];
      parts.push(node.data.slice(done, from), element("mark", {}, node.data.slice(from, to)));
      done = to;
      if (to > node.length) break;
      next++;
    }
    if (parts.length && node.data.trim()) node.replaceWith(...parts, node.data.slice(done));
    start = end;
  }
  return holder;
}

function search() {
  terms = termsOf(query.value);
  matches = records.filter((record) => !kind.value || record.kind === kind.value);
  if (terms.length) {
    const scored = matches.map((record) => [score(record), record]).filter(([points]) => points);
    matches = scored.sort((a, b) => b[0] - a[0]).map(([, record]) => record);
  }
  // Records with no topic go by their kind, after the real topics.
  const counts = [
    ...countsOf(matches.filter(hasTopic), "topic").slice(0, MAX_TOPICS),
    ...countsOf(matches.filter((record) => !hasTopic(record)), "topic"),
  ];
  if (!counts.some(([name]) => name === topic)) topic = "";
  topics.replaceChildren(...[["", matches.length], ...counts].map(topicChoice));
  list();
}

// The list

function topicChoice([name, count]) {
  const radio = element("input", { type: "radio", name: "topic", value: name, checked: name === topic });
  const label = element("span", {}, name || "All topics");
  return element("label", { title: name }, radio, label, element("small", {}, number(count)));
}

function list() {
  listed = matches.filter((record) => !topic || record.topic === topic);
  const all = `${number(records.length)} record${records.length === 1 ? "" : "s"}`;
  tally.textContent = listed.length === records.length ? all : `${number(listed.length)} of ${all}`;
  results.replaceChildren();
  extend(FIRST_ROWS);
  if (!listed.length) results.append(element("li", { className: "quiet" }, "No record has all of these words."));
}

function extend(count) {
  const from = results.children.length;
  results.append(...listed.slice(from, from + count).map(row));
  more.hidden = from + count >= listed.length;
  return results.children[from];
}

function row(record) {
  const found = excerpts(record).map(([label, words]) =>
    element("p", { className: "excerpt" }, element("b", {}, `${label}: `), marked(element("span", {}, words))),
  );
  const lines = found.length || record.gist === record.title ? found : [element("p", {}, ...phrase(record.gist))];
  return element("li", { className: record.live ? "" : "retired" }, marked(link(record)), ...lines, byline(record));
}

function link(record) {
  return element("a", { href: RECORD + encodeURIComponent(record.path.toWellFormed()) }, ...titleOf(record));
}

function titleOf(record) {
  return [...(record.number ? [element("span", { className: "number" }, record.number), " "] : []), ...phrase(record.title)];
}

// Text with its code spans.
function phrase(text) {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? element("code", {}, part) : part));
}

function byline(record) {
  const status = USUAL_STATUSES.includes(record.status) ? "" : record.status;
  const facts = [record.kind, hasTopic(record) && record.topic, status];
  const line = element("small", {}, facts.filter(Boolean).join(" · "));
  if (record.date) line.append(" · ", element("time", {}, record.date));
  const verdict = VERDICTS[record.verdict];
  if (verdict) line.append(" · ", element("span", { className: `verdict ${record.verdict}` }, verdict));
  return line;
}

// Reading one record

function read() {
  if (!location.hash.startsWith(RECORD)) return reader.close();
  const path = new URLSearchParams(location.hash.slice(1)).get("record");
  const record = byPath.get(path);
  document.getElementById("byline").replaceChildren(record ? byline(record) : "");
  article.replaceChildren(...(record ? whole(record) : missing(path)));
  if (!reader.open) reader.showModal();
  article.focus();
  article.scrollTop = history.state?.top ?? 0;
  // Only for a record that was picked from the results, whose match may lie far down.
  if (history.state === null && record === picked) article.querySelector("mark")?.scrollIntoView({ block: "center" });
  picked = null;
  keepPlace();
}

function whole(record) {
  const links = Object.entries(record.links).map(([label, paths]) => [label, paths.map(related)]);
  return [
    marked(element("h2", { id: "reader-title" }, ...titleOf(record))),
    element("code", { className: "quiet" }, record.path),
    factList([...links, ...Object.entries(record.facts).map(([label, values]) => [label, values.map((value) => [value])])]),
    // The only markup taken from the data. kb rendered it with raw HTML turned off.
    marked(element("div", { className: "prose", innerHTML: record.html })),
  ];
}

function missing(path) {
  // Without its number or date, which a rename often changes.
  const nameOf = (file) => file.split("/").pop().replace(/^[\d_-]+(?=[a-z])|\.\w+$/gi, "");
  const namesakes = records.filter((record) => nameOf(record.path) === nameOf(path));
  return [
    element("h2", { id: "reader-title" }, "This record is gone"),
    element("p", {}, element("code", {}, path), " was not in the repository when this page was written. It may have been renamed, merged or deleted."),
    factList(namesakes.length ? [["Similar name", namesakes.map((record) => related(record.path))]] : []),
  ];
}

function related(path) {
  const record = byPath.get(path);
  if (!record) return [path];
  return [link(record), USUAL_STATUSES.includes(record.status) ? "" : element("small", {}, ` ${record.status}`)];
}

function factList(facts) {
  const rows = facts.flatMap(([label, values]) => [
    element("dt", {}, label),
    ...values.map((value) => marked(element("dd", {}, ...value))),
  ]);
  return element("dl", {}, ...rows);
}

// The browser restores the page's own position on Back, but not that of the record in front of it.
function keepPlace() {
  if (reader.open) history.replaceState({ top: article.scrollTop }, "");
}

// Keys

function onKey(event) {
  if (event.ctrlKey || event.metaKey || reader.open) return;
  const stops = [query, ...results.querySelectorAll("a")];
  const at = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && at !== 0) {
    document.getElementById("lessons").scrollIntoView();
    query.focus();
    query.select();
  } else if (step && at >= 0) stops[at + step]?.focus();
  else if (event.key === "Enter" && at === 0) stops[1]?.click();
  else return;
  event.preventDefault();
}

kind.append(...countsOf(records, "kind").map(([name]) => new Option(`${name}s`, name)));
kind.hidden = countsOf(records, "kind").length < 2;
topics.hidden = countsOf(records, "topic").length < 2;
query.addEventListener("input", search);
kind.addEventListener("change", search);
topics.addEventListener("change", (event) => {
  topic = event.target.value;
  list();
});
more.addEventListener("click", () => extend(MORE_ROWS).querySelector("a").focus());
results.addEventListener("click", (event) => {
  picked = listed[[...results.children].indexOf(event.target.closest("li"))];
});
article.addEventListener("scrollend", keepPlace);
article.addEventListener("click", keepPlace);
reader.addEventListener("click", (event) => {
  if (event.target === reader || event.target.closest("#close")) reader.close();
});
reader.addEventListener("close", () => {
  if (!reader.open && location.hash.startsWith(RECORD)) history.replaceState(null, "", location.href.split("#")[0]);
});
addEventListener("hashchange", read);
addEventListener("keydown", onKey);
search();
read();
