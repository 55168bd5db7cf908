const FIRST_ROWS = 10;
const MORE_ROWS = 50;
const MAX_TOPICS = 300;
const RECORD = "#record=";
const USUAL_STATUSES = ["active", "unknown"];

const [query, kind, topics, results, more, tally, reader] = [
  "query", "kind", "topics", "results", "more", "tally", "reader",
].map((id) => document.getElementById(id));
const records = await unpack(document.getElementById("library"));
const byPath = new Map(records.map((record) => [record.path, record]));
let words = [];
let matches = records;
let listed = [];
let topic = "";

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

function literally(word) {
  return word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function textOf(record) {
  const characters = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'", "&amp;": "&" };
  return (record.text ??= record.html.replace(/<[^>]*>|&[#\w]+;/g, (found) => characters[found] ?? ""));
}

// Every word must occur. One in the title counts most, then one in the record's head.
function score(record, patterns) {
  record.head ??= [record.path, record.topic, record.gist, ...Object.values(record.facts).flat()].join("\n");
  let total = record.live ? 0.5 : 0;
  for (const word of patterns) {
    const worth = word.test(record.title) ? 5 : word.test(record.head) ? 3 : word.test(textOf(record)) ? 1 : 0;
    if (!worth) return 0;
    total += worth;
  }
  return total;
}

function search() {
  words = query.value.split(/\s+/).filter(Boolean).map(literally);
  const patterns = words.map((word) => new RegExp(word, "i"));
  matches = records.filter((record) => !kind.value || record.kind === kind.value);
  if (words.length) {
    const scored = matches.map((record) => [score(record, patterns), record]).filter(([points]) => points);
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
  const title = link(record, words);
  const gist = element("p", {}, ...phrase(record.gist, words));
  return element("li", { className: record.live ? "" : "retired" }, title, gist, byline(record));
}

function link(record, marked = []) {
  const href = RECORD + encodeURIComponent(record.path.toWellFormed());
  return element("a", { href }, ...phrase(record.title, marked));
}

// Text with its code spans, and with the words searched for marked.
function phrase(text, marked = []) {
  const inTurn = (parts, tag, inner) => parts.flatMap((part, i) => (i % 2 ? element(tag, {}, ...inner(part)) : inner(part)));
  const withMarks = (part) =>
    marked.length ? inTurn(part.split(new RegExp(`(${marked.join("|")})`, "i")), "mark", (word) => [word]) : [part];
  return inTurn(text.split(/`([^`]+)`/), "code", withMarks);
}

function byline(record) {
  const status = USUAL_STATUSES.includes(record.status) ? "" : record.status;
  const facts = [record.kind, hasTopic(record) && record.topic, status];
  const line = element("small", {}, facts.filter(Boolean).join(" · "));
  if (record.date) line.append(" · ", element("time", {}, record.date));
  if (record.verdict) line.append(" · ", element("span", { className: `verdict ${record.verdict}` }, record.verdict));
  return line;
}

// Reading one record

function read() {
  const record = location.hash.startsWith(RECORD) && byPath.get(new URLSearchParams(location.hash.slice(1)).get("record"));
  if (!record) return reader.close();
  const links = Object.entries(record.links).map(([label, paths]) => [
    label,
    paths.map((path) => (byPath.has(path) ? link(byPath.get(path)) : path)),
  ]);
  const facts = [...links, ...Object.entries(record.facts)].flatMap(([label, values]) => [
    element("dt", {}, label),
    ...values.map((value) => element("dd", {}, value)),
  ]);
  const article = reader.querySelector("article");
  article.replaceChildren(
    byline(record),
    element("h2", { id: "reader-title" }, ...phrase(record.title)),
    element("code", { className: "quiet" }, record.path),
    element("dl", {}, ...facts),
    // The only markup taken from the data. kb rendered it with raw HTML turned off.
    element("div", { className: "prose", innerHTML: record.html }),
  );
  if (!reader.open) reader.showModal();
  article.scrollTop = 0;
  article.focus();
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
