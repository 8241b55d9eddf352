// The web phone: the call and its controls. `view.js` draws it.

import { record } from "./microphone.js";
import { connect } from "./stream.js";
import { $, annotate, clear, log, showTurn } from "./view.js";

const SLOW = 2000; // milliseconds after which the page says that it is waiting
const PATIENCE = 15000; // and after which it gives up
const IN_CALL = "askwise in call"; // in the tab's storage, which outlives a reload

let token = tokenInAddress();
let last = null; // the latest turn of a call that is going on
let stream = null; // of a hands-free call
let recording = null; // while the button is held: a promise of the function that stops it
let queue = Promise.resolve();
let request = new AbortController();

/** URLSearchParams would read a "+" in the token as a space. */
function tokenInAddress() {
  const written = location.search.match(/[?&]token=([^&]*)/)?.[1] ?? "";
  return new URLSearchParams(`token=${written.replaceAll("+", "%2B")}`).get("token");
}

/** Runs steps one at a time, so that a quick second answer waits for the question. */
function inTurn(step) {
  queue = queue.then(() => ($("problem").textContent = "")).then(step).catch(complain);
}

function complain(error) {
  if (error.name === "AbortError") return;
  $("problem").textContent = error.message;
  if (error.status !== 401) return;
  $("problem").textContent = token ? "The server refused that token." : "This server needs its token.";
  $("sign-in").hidden = false;
  $("token").focus();
}

async function post(url, body) {
  const headers = { "Content-Type": body?.type ?? "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const { signal } = (request = new AbortController());
  const timers = [
    setTimeout(() => ($("problem").textContent = "Waiting for the server…"), SLOW),
    setTimeout(() => request.abort(new Error()), PATIENCE),
  ];
  let response, answer;
  try {
    response = await fetch(`${url}?voicexml`, { method: "POST", headers, body, signal });
    answer = await response.json().catch((error) => (response.ok ? Promise.reject(error) : {}));
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error("The server did not answer. Try again.");
  } finally {
    timers.forEach(clearTimeout);
    $("problem").textContent = "";
  }
  if (!response.ok) throw refusal(response.status, answer.error);
  return answer;
}

function refusal(status, message = `The server answered ${status}.`) {
  return Object.assign(new Error(message), { status });
}

/** Relative to this page, so that a proxy need not tell the server about its path prefix. */
function nextUrl() {
  return last.next.slice(last.next.lastIndexOf("api/calls/"));
}

async function call() {
  const turn = await post("api/calls");
  clear();
  show(turn);
  $("words").focus({ preventScroll: true });
}

async function callHandsFree() {
  let isFirst = true;
  stream = await connect(token, {
    onTurn(turn) {
      if (isFirst) {
        clear();
        log("notice", "Hands-free: speak whenever you like.");
      } else annotate(log("caller", turn.words ?? (turn.heard.length ? "(keys)" : "(silence)")), turn);
      isFirst = false;
      show(turn);
    },
    onEnd(refused) {
      stream = null;
      if (refused) complain(refusal(refused.status, refused.error));
      else if (isFirst) complain(new Error("The server did not take a hands-free call. Does a proxy block WebSockets?"));
      else if (last) end("The line dropped.");
    },
  });
}

function hangUp() {
  window.speechSynthesis?.cancel();
  request.abort();
  if (stream) stream.close();
  else if (last) fetch(nextUrl(), { method: "DELETE", keepalive: true }).catch(() => {});
  stream = null;
  if (last) end("You hung up.");
}

function end(notice) {
  setLast(null);
  log("notice", notice);
}

function setLast(turn) {
  last = turn;
  for (const control of document.querySelectorAll(".in-call")) control.disabled = !last;
  $("talk").disabled = !last || Boolean(stream);
  $("words").placeholder = last ? "Type your reply" : "No call is going on";
}

function show(turn) {
  $("sign-in").hidden = true;
  showTurn(turn);
  if ($("speak").checked && !stream) speak(turn.say);
  if (turn.done) end(turn.act.type === "transfer" ? "Transferred." : "The call ended.");
  else setLast(turn);
}

/** Sends an N-best list or a recording. If that fails, typed words go back to their box. */
function answer(said, heard) {
  window.speechSynthesis?.cancel(); // barge-in
  inTurn(async () => {
    try {
      if (!last) throw new Error("The call is over. Press New call to start another.");
      if (!stream) await exchange(said, heard);
      else if (heard[0]?.keys) stream.send({ event: "dtmf", dtmf: { digit: heard[0].keys } });
      else stream.send({ event: "typed", hypotheses: heard });
    } catch (error) {
      $("words").value ||= heard[0]?.text ?? "";
      if (error.status === 410) end("The call has expired.");
      else if (error.status === 403) end("The server no longer knows this call.");
      else throw error;
    }
  });
}

async function exchange(said, heard) {
  const isRecording = heard instanceof Blob;
  const bubble = log("caller", said);
  const turn = await post(nextUrl(), isRecording ? heard : JSON.stringify({ hypotheses: heard })).catch((error) => {
    bubble.remove();
    throw error;
  });
  if (isRecording && turn.words) bubble.firstChild.textContent = turn.words;
  annotate(bubble, turn, heard[0]?.confidence);
  show(turn);
}

function speak(text) {
  window.speechSynthesis?.speak(Object.assign(new SpeechSynthesisUtterance(text), { lang: "en-US" }));
}

function startTalking() {
  if (recording || $("talk").disabled) return;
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

function redial(start) {
  request.abort();
  inTurn(() => {
    hangUp();
    return start();
  });
}

$("reply").onsubmit = (event) => {
  event.preventDefault();
  const text = $("words").value.trim();
  $("words").value = "";
  if (text) answer(text, [{ text, confidence: $("confidence").valueAsNumber }]);
};
$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  token = $("token").value.trim();
  redial(call);
};
for (const keys of "1234567890*#") {
  const button = $("keypad").appendChild(document.createElement("button"));
  Object.assign(button, { type: "button", className: "in-call", textContent: keys });
  button.onclick = () => answer(`Key ${keys}`, [{ keys }]);
}
$("show-keypad").onclick = () => {
  $("show-keypad").setAttribute("aria-expanded", !$("keypad").toggleAttribute("hidden"));
};
$("silence").onclick = () => answer("(silence)", []);
$("confidence").oninput = ({ target }) => ($("confidence-shown").value = target.valueAsNumber.toFixed(2));
$("speak").onchange = ({ target }) =>
  target.checked && last && !stream ? speak(last.say) : window.speechSynthesis?.cancel();
$("call").onclick = () => redial(call);
$("hands-free").onclick = () => redial(callHandsFree);
$("hang-up").onclick = hangUp;
$("talk").onpointerdown = startTalking;
$("talk").onkeydown = ({ key }) => void ((key === " " || key === "Enter") && startTalking());
$("talk").oncontextmenu = (event) => event.preventDefault(); // a long press on a touch screen
for (const release of ["pointerup", "pointerleave", "keyup", "blur"]) {
  $("talk").addEventListener(release, stopTalking);
}
addEventListener("pagehide", () => {
  const wasInCall = last && $("turns").length > 1;
  hangUp();
  if (wasInCall) sessionStorage.setItem(IN_CALL, "yes");
});

setLast(null);
inTurn(async () => {
  await call();
  if (sessionStorage.getItem(IN_CALL)) {
    $("log").prepend(log("notice", "Reloading the page hung up your last call. This is a new one."));
    sessionStorage.removeItem(IN_CALL);
  }
});
