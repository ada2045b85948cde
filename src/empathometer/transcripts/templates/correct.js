// Correct codes on the page. Each change is kept in the browser until a run of `code` has put it into the page.
"use strict";

const record = JSON.parse(document.getElementById("record").textContent);
const PREFIX = "empathometer-correction ";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const controls = all("[data-key]");
const slot = (key) => `${PREFIX}${record.source.key} ${key}`;
const unstored = new Map(); // What the browser would not keep.

function changes() {
  const found = new Map();
  try {
    for (const name of Object.keys(localStorage)) {
      if (name.startsWith(PREFIX)) found.set(name, JSON.parse(localStorage.getItem(name)));
    }
  } catch {} // Storage is switched off.
  return new Map([...found, ...unstored]);
}

function store(name, change) {
  try {
    localStorage.setItem(name, JSON.stringify(change));
    unstored.delete(name);
  } catch {
    unstored.set(name, change);
  }
}

function forgetApplied() {
  const kept = changes();
  for (const [key, applied] of Object.entries(record.corrections)) {
    if (kept.get(slot(key))?.time <= applied.time) localStorage.removeItem(slot(key));
  }
}

const latest = (key, kept) => kept.get(slot(key)) ?? record.corrections[key];
const codeOf = (select) => select.selectedOptions[0].dataset.code;
const isHarm = (control) => control.type === "checkbox";

function correct(control, value) {
  const key = control.dataset.key;
  const time = Math.max(Date.now(), (latest(key, changes())?.time ?? 0) + 1); // Even if a clock is wrong.
  store(slot(key), { time, value: value === control.dataset.assessed ? "" : value });
}

// A turn and the one sentence that gave it its code change together.
function partner(select) {
  const [whole, ...sentences] = all("select", select.closest(".helper"));
  const before = select.dataset.shown;
  const alike = sentences.filter((sentence) => sentence.dataset.shown === before);
  if (whole.dataset.shown !== before || alike.length !== 1) return null;
  if (select !== whole) return whole;
  return sentences.some((sentence) => sentence.value === whole.value) ? null : alike[0];
}

// Wilson's interval, as the command gives it for one conversation.
function share(hits, n) {
  if (n < 2) return n ? [hits / n] : [];
  const p = hits / n;
  const c = 1.959964 ** 2 / (p > 0 && p < 1 ? n - 1 : n);
  const [centre, half] = [(p + c / 2) / (1 + c), Math.sqrt(c * p * (1 - p) + (c * c) / 4) / (1 + c)];
  return [p, Math.max(0, centre - half), p === 1 ? 1 : centre + half];
}

function showEstimate(name, [value, low, high], missing) {
  const row = document.querySelector(`[data-estimate="${name}"]`);
  const range = low === undefined ? "" : ` (${low.toFixed(2)} to ${high.toFixed(2)})`;
  row.querySelector("b").textContent = value === undefined ? missing : value.toFixed(2) + range;
  const at = (figure) => `${100 * Math.min((figure ?? 0) / row.dataset.top, 1)}%`;
  const [line, dot] = all(".range, circle", row);
  line.setAttribute("x1", at(low));
  line.setAttribute("x2", at(high));
  dot.setAttribute("cx", at(value));
  dot.setAttribute("r", value === undefined ? 0 : 5);
}

function showFigures() {
  const counts = {};
  const add = (name) => (counts[name] = (counts[name] ?? 0) + 1);
  for (const turn of all(".helper")) {
    const [whole, ...sentences] = all("select", turn);
    turn.className = `helper ${codeOf(whole)}`;
    add(`turns ${codeOf(whole)}`);
    for (const sentence of sentences.length ? sentences : [whole]) {
      add(`sentences ${codeOf(sentence)}`);
      add(`detail ${sentence.value}`);
    }
    const harms = all("input:not(:checked)", turn).map((box) => box.dataset.harm);
    harms.forEach((harm) => add(`harm ${harm}`));
    for (const tag of all("[data-found]", turn)) tag.classList.toggle("wrong", !harms.includes(tag.dataset.found));
  }
  for (const cell of all("[data-count]")) cell.textContent = counts[cell.dataset.count] ?? 0;
  const [r, q, i, o] = ["reflection", "question", "input", "other"].map((code) => counts[`turns ${code}`] ?? 0);
  showEstimate("reflection_share", share(r, r + q + i + o), "–");
  showEstimate("reflection_share_without_other", share(r, r + q + i), "–");
  const odds = q ? [r / q, ...share(r, r + q).slice(1).map((end) => end / (1 - end))] : [];
  showEstimate("ratio", odds, "no questions");
}

function showState(kept) {
  const here = [...kept].filter(([name]) => name.startsWith(slot(""))).map(([, change]) => change);
  const unsaved = here.filter((change) => !change.savedAs).length;
  document.getElementById("saving").hidden = !here.length;
  document.getElementById("state").textContent = unsaved
    ? `${unsaved} unsaved change${unsaved > 1 ? "s" : ""}. ${unstored.size ? "Save before you leave." : ""}`
    : "Saved. To bring the class up to date, run:";
  const path = decodeURIComponent(location.pathname).replace(/\/pages\/[^/]*$/, "");
  const folder = /^\/\w:/.test(path) ? `"${path.slice(1)}"` : `'${path.replaceAll("'", "'\\''")}'`;
  const command = document.getElementById("command");
  command.hidden = unsaved > 0;
  command.textContent = `empathometer code ~/Downloads/${here[0]?.savedAs} -o ${folder}`;
}

function show() {
  const kept = changes();
  for (const control of controls) {
    const value = latest(control.dataset.key, kept)?.value;
    if (isHarm(control)) {
      control.checked = value === control.value;
    } else {
      control.value = control.dataset.shown = value || control.dataset.assessed;
      control.className = `tag ${codeOf(control)}`;
    }
    const corrected = isHarm(control) ? control.checked : control.value !== control.dataset.assessed;
    control.closest(".choice").querySelector(".was").hidden = !corrected;
  }
  showFigures();
  showState(kept);
}

// The file has every page's changes that this browser knows of, so the latest download is enough.
function save() {
  const name = `corrections-${new Date().toISOString().slice(0, 19).replace("T", "-").replaceAll(":", "")}.json`;
  const conversations = { [record.source.key]: { ...record.corrections } };
  for (const [place, { time, value }] of changes()) {
    const [conversation, key] = place.slice(PREFIX.length).split(" ");
    (conversations[conversation] ??= {})[key] = { time, value };
    store(place, { time, value, savedAs: name });
  }
  const text = JSON.stringify({ empathometer: "corrections", format: 1, conversations }, null, 1);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  show();
}

document.addEventListener("change", ({ target }) => {
  if (isHarm(target)) {
    correct(target, target.checked ? target.value : "");
  } else {
    for (const select of [target, partner(target)]) if (select) correct(select, target.value);
  }
  show();
});
document.getElementById("save").addEventListener("click", save);
addEventListener("storage", show);
addEventListener("pageshow", show);
addEventListener("beforeunload", (event) => {
  if ([...unstored.values()].some((change) => !change.savedAs)) event.preventDefault();
});
forgetApplied();
for (const control of controls) control.disabled = false;
show();
