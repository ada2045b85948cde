// The conversation. The server holds it; this shows the server's view, and holds only what is not yet sent.
import { showHelp } from "./help.js";

const byId = (id) => document.getElementById(id);
const [talk, composer, box, send, problem] = ["talk", "composer", "message", "send", "problem"].map(byId);
const { address, seeker } = talk.dataset;
const LONGEST = Number(box.dataset.longest);
const UNREACHABLE = "The page cannot reach empathometer. Check that it is still running in your terminal. Your text is still here.";

let view = JSON.parse(talk.dataset.view);
let sending = false;
let following = false;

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
  if (text) sessionStorage.setItem(address, text);
  else sessionStorage.removeItem(address);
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
  if (view.failure && view.version > before.version) recover();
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
      break;
    }
    show(answer.view);
  }
  following = false;
}

async function catchUp() {
  const answer = await ask("/view");
  if (answer.view) show(answer.view);
  return answer;
}

composer.addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = box.value;
  if (sending || !text.trim()) return;
  // The server checks any likely length, as it looks for danger first.
  if (text.length > 10 * LONGEST) return complain(`That is far too long: the limit is ${LONGEST} characters. Shorten it.`);
  sending = true;
  complain("");
  const answer = await ask("/turns", { text, turns: view.turns });
  sending = false;
  if (answer.paused) {
    sessionStorage.removeItem(address);
    showHelp({ paused: true });
  } else if (answer.problem) {
    if (answer.problem !== UNREACHABLE) await catchUp();
    complain(answer.problem);
  } else {
    setDraft(box.value.replace(text, "").trimStart());
    show(answer.view);
    composer.scrollIntoView({ block: "nearest" });
  }
  if (!answer.paused) box.focus();
});

box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});
box.addEventListener("input", () => {
  sessionStorage.setItem(address, box.value);
  countCharacters();
});
addEventListener("focus", catchUp); // Another tab may have gone on with this conversation.

setDraft(sessionStorage.getItem(address) ?? "");
draw();
if (view.failure) {
  if (box.value) complain(view.failure.cause); // They may have reworded it since.
  else recover();
}
if (!view.over) box.focus({ preventScroll: !view.turns });
follow();
