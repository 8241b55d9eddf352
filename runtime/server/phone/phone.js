// The web phone. Whatever the server or the caller says enters the page as text, never as markup.

import { record } from "./microphone.js";

const $ = (id) => document.getElementById(id);
const token = new URLSearchParams(location.search).get("token");
const authorization = token ? { Authorization: `Bearer ${token}` } : {};

let turns = []; // of this call, as the server sent them
let next = null; // where to send the caller's answer; null between calls
let queue = Promise.resolve();

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Runs steps one at a time, so that a quick second answer waits for the question. */
function inTurn(step) {
  queue = queue.then(() => ($("problem").textContent = "")).then(step).catch(complain);
}

function complain(error) {
  $("problem").textContent = error.message;
}

async function post(url, body) {
  const type = { "Content-Type": body?.type ?? "application/json" };
  const request = { method: "POST", headers: { ...authorization, ...type }, body };
  const response = await fetch(`${url}?voicexml`, request).catch(() => {
    throw new Error("The server did not answer. Try again.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? `The server answered ${response.status}.`);
  return answer;
}

async function call() {
  hangUp();
  const turn = await post("api/calls");
  turns = [];
  $("log").replaceChildren();
  $("turns").replaceChildren();
  show(turn);
  $("words").focus({ preventScroll: true });
}

function hangUp() {
  window.speechSynthesis?.cancel();
  if (!next) return;
  fetch(next, { method: "DELETE", keepalive: true }).catch(() => {});
  end("You hung up.");
}

function end(notice) {
  setNext(null);
  log("notice", notice);
  $("call").focus({ preventScroll: true });
}

function setNext(url) {
  next = url;
  for (const control of document.querySelectorAll(".in-call")) control.disabled = !next;
}

/** Sends an N-best list or a recording. If that fails, typed words go back to their box. */
function answer(said, heard) {
  window.speechSynthesis?.cancel(); // barge-in
  inTurn(async () => {
    if (!next) return;
    const body = heard instanceof Blob ? heard : JSON.stringify({ hypotheses: heard });
    const bubble = log("caller", said);
    const turn = await post(next, body).catch((error) => {
      bubble.remove();
      $("words").value ||= heard[0]?.text ?? "";
      throw error;
    });
    if (heard instanceof Blob && turn.words) bubble.firstChild.textContent = turn.words;
    const notes = [turn.heard.map(describe).join(", ") || "nothing understood"];
    if (heard[0]?.confidence !== undefined) notes.push(heard[0].confidence.toFixed(2));
    bubble.append(element("small", "", notes.join(" · ")));
    show(turn);
  });
}

function describe({ type, slot, op, value, index }) {
  const parts = [type, slot, value && (op?.replace("_", " ") ?? "="), value, index];
  return parts.filter(Boolean).join(" ");
}

function log(who, text) {
  const entry = $("log").appendChild(element("div", who, element("p", "", text)));
  scrollDown();
  return entry;
}

function scrollDown() {
  $("log").scrollTop = $("log").scrollHeight;
}

function show(turn) {
  turns.push(turn);
  log("system", turn.say);
  showState(turn);
  $("turns").add(new Option(`Turn ${turns.length}: ${turn.act.type}`, "", false, true));
  showDocument();
  if ($("speak").checked) speak(turn.say);
  if (turn.done) end(turn.act.type === "transfer" ? "Transferred." : "The call ended.");
  // Relative to this page, so that a proxy need not tell the server about its path prefix.
  else setNext(turn.next.slice(turn.next.lastIndexOf("api/calls/")));
}

function showState({ matches, slots }) {
  const all = Math.max(turns[0].matches, matches);
  const count = element("strong", "", matches.toLocaleString("en"));
  $("matches").replaceChildren(count, ` of ${all.toLocaleString("en")} rows match`);
  $("share").style.width = `${(100 * matches) / all}%`;
  const rows = Object.entries(slots).map(([name, { value, level }]) => {
    const badge = element("td", "", element("span", level, level));
    return element("tr", "", element("th", "", name), element("td", "", value), badge);
  });
  $("slots").replaceChildren(...(rows.length ? rows : [element("caption", "", "No slot is filled yet.")]));
}

function showDocument() {
  // Splitting on a group leaves text at the even places and what matched at the odd ones.
  const colour = (text, pattern, kind, inner = (part) => [part]) =>
    text.split(pattern).map((part, at) => (at % 2 ? element("span", kind, ...inner(part)) : part));
  const source = turns[$("turns").selectedIndex].voicexml;
  const values = (tag) => colour(tag, /("[^"]*")/, "value");
  $("voicexml").replaceChildren(...colour(source, /(<[?/a-z][^<>]*>)/, "tag", values));
}

function speak(text) {
  window.speechSynthesis?.speak(Object.assign(new SpeechSynthesisUtterance(text), { lang: "en-US" }));
}

let recording = null; // while the button is held: a promise of the function that stops it

function startTalking() {
  if (recording || !next) return;
  window.speechSynthesis?.cancel();
  $("speak").checked = true;
  recording = record();
  recording.then(() => $("talk").setAttribute("aria-pressed", Boolean(recording)), complain);
}

function stopTalking() {
  const stopped = recording?.then((stop) => stop());
  recording = null;
  $("talk").setAttribute("aria-pressed", false);
  stopped?.then((wav) => answer("(speech)", wav), complain);
}

$("reply").onsubmit = (event) => {
  event.preventDefault();
  const text = $("words").value.trim();
  $("words").value = "";
  if (text) answer(text, [{ text, confidence: $("confidence").valueAsNumber }]);
};
for (const keys of "1234567890*#") {
  const button = $("keypad").appendChild(element("button", "in-call", keys));
  Object.assign(button, { type: "button", onclick: () => answer(`Key ${keys}`, [{ keys }]) });
}
$("show-keypad").onclick = () => {
  $("show-keypad").setAttribute("aria-expanded", !$("keypad").toggleAttribute("hidden"));
};
$("silence").onclick = () => answer("(silence)", []);
$("confidence").oninput = ({ target }) => ($("confidence-shown").value = target.valueAsNumber.toFixed(2));
$("speak").onchange = ({ target }) =>
  target.checked && next ? speak(turns.at(-1).say) : window.speechSynthesis?.cancel();
$("turns").onchange = showDocument;
$("call").onclick = () => inTurn(call);
$("hang-up").onclick = () => inTurn(hangUp);
$("talk").onpointerdown = startTalking;
$("talk").onkeydown = ({ key }) => void ((key === " " || key === "Enter") && startTalking());
$("talk").oncontextmenu = (event) => event.preventDefault(); // a long press on a touch screen
for (const release of ["pointerup", "pointerleave", "keyup", "blur"]) {
  $("talk").addEventListener(release, stopTalking);
}
new ResizeObserver(scrollDown).observe($("log"));
addEventListener("pagehide", hangUp);

setNext(null);
inTurn(call);
