// The conversation. The server holds it; this shows the server's view, and holds only what is not yet sent.
import { keepDrafts } from "./drafts.js";
import { showHelp } from "./help.js";

const byId = (id) => document.getElementById(id);
const [talk, composer, box, send, problem] = ["talk", "composer", "message", "send", "problem"].map(byId);
const { address, seeker } = talk.dataset;
const LONGEST = Number(box.dataset.longest);
const SLOW = 4000; // Milliseconds, after which a reply can be cancelled.
const UNREACHABLE = "The page cannot reach empathometer. Check that it is still running in your terminal. Your text is still here.";

let view = JSON.parse(talk.dataset.view);
let sending = false;
let following = false;
let slowReply = null;
const drafts = keepDrafts(box, `${address}/draft`, () => ({ text: box.value }));

// Only a real change is written, or a screen reader would repeat itself and a selection would be lost.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function complain(text) {
  write(problem, text);
  problem.hidden = !text;
  if (text) composer.scrollIntoView({ block: "nearest" });
}

function setDraft(text) {
  box.value = text;
  countCharacters();
}

function countCharacters() {
  const length = [...box.value].length;
  write(byId("length"), length > 0.8 * LONGEST ? `${length} of ${LONGEST} characters.` : "");
}

function draw() {
  const writing = view.writing !== null;
  const messages = writing ? [...view.messages, { role: "client", content: view.writing }] : view.messages;
  const atEnd = innerHeight + scrollY >= composer.offsetTop;
  messages.forEach(({ role, content }, index) => {
    const bubble = talk.children[index] ?? talk.appendChild(byId("bubble").content.firstElementChild.cloneNode(true));
    bubble.className = writing && index === messages.length - 1 ? `${role} writing` : role;
    write(bubble.querySelector(".label"), role === "helper" ? "You" : seeker);
    write(bubble.querySelector(".words"), content);
  });
  while (talk.children.length > messages.length) talk.lastElementChild.remove();

  write(byId("turn"), `Turn ${Math.min(view.turns + 1, view.most_turns)} of ${view.most_turns}`);
  send.setAttribute("aria-disabled", writing || sending); // Truly disabled, it would drop the keyboard's focus.
  if (writing) slowReply ??= setTimeout(() => (byId("waiting").hidden = false), SLOW);
  else {
    clearTimeout(slowReply);
    slowReply = null;
    byId("waiting").hidden = true;
  }
  write(byId("unsaved"), view.unsaved ?? "");
  byId("unsaved").hidden = !view.unsaved;
  byId("finish").hidden = !view.turns || writing;
  const ending = view.over && !composer.hidden;
  composer.hidden = view.over;
  byId("over").hidden = !view.over;
  if (ending) byId("guess").focus();
  else if (atEnd && view.messages.length > 1) composer.scrollIntoView({ block: "nearest" });
}

function show(next) {
  if (next.version < view.version) return;
  const before = view;
  view = next;
  draw();
  // A reply is read out once and whole, not word by word as it is written.
  if (view.writing !== null) write(byId("news"), `${seeker} is replying.`);
  else if (view.turns > before.turns) write(byId("news"), `${seeker}: ${view.messages.at(-1).content}`);
  if (view.failure && (!before.failure || view.version !== before.version)) recover();
  follow();
}

// A message that got no reply comes back to the box, in front of anything typed since.
function recover() {
  const { unsent, cause } = view.failure;
  setDraft(box.value.includes(unsent) ? box.value : `${unsent}\n${box.value}`.trim());
  complain(`${cause}\nNothing is lost: your message is back in the box, to send again.`);
}

async function ask(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    return await (await fetch(address + path, options)).json();
  } catch {
    return { problem: UNREACHABLE };
  }
}

// The server answers each of these as soon as there is more to show.
async function follow() {
  if (following) return;
  following = true;
  while (view.writing !== null) {
    const answer = await ask(`/view?after=${view.version}`);
    if (!answer.view) {
      complain(answer.problem);
      if (answer.problem !== UNREACHABLE) break;
      await new Promise((resolve) => setTimeout(resolve, 1000)); // It may be starting again.
      continue;
    }
    if (problem.textContent === UNREACHABLE) complain("");
    show(answer.view);
  }
  following = false;
}

async function catchUp() {
  const answer = await ask("/view");
  if (answer.view) show(answer.view);
  return answer;
}

async function sendMessage({ rolePlay }) {
  const text = box.value;
  if (sending || !text.trim()) return;
  // The server checks any likely length, as it looks for danger first.
  if (text.length > 10 * LONGEST) return complain(`That is far too long: the limit is ${LONGEST} characters. Shorten it.`);
  sending = true;
  complain("");
  await drafts.settled();
  const answer = await ask("/turns", { text, turns: view.turns, role_play: rolePlay });
  sending = false;
  if (answer.paused) {
    if (await showHelp({ paused: true })) await sendMessage({ rolePlay: true });
  } else if (answer.problem) {
    if (answer.problem !== UNREACHABLE) await catchUp();
    complain(answer.problem);
    drafts.save();
  } else {
    setDraft(box.value.replace(text, "").trimStart());
    if (box.value) drafts.save();
    show(answer.view);
    composer.scrollIntoView({ block: "nearest" });
  }
  box.focus();
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  sendMessage({ rolePlay: false });
});
byId("cancel").addEventListener("click", async () => {
  const answer = await ask("/cancel", {});
  if (answer.view) show(answer.view);
  else complain(answer.problem);
  box.focus();
});
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});
box.addEventListener("input", countCharacters);
addEventListener("focus", catchUp); // Another tab may have gone on with this conversation.

countCharacters();
draw();
if (view.failure) recover();
if (!view.over) box.focus({ preventScroll: !view.turns });
follow();
