// Draws a call. Whatever the server or the caller says enters the page as text, never as markup.

export const $ = (id) => document.getElementById(id);

let documents = []; // the VoiceXML of each turn of this call

export function clear() {
  documents = [];
  $("log").replaceChildren();
  $("turns").replaceChildren();
}

export function log(who, text) {
  const entry = $("log").appendChild(element("div", who, element("p", "", text)));
  scrollDown();
  return entry;
}

/** Notes under the caller's words what they were taken to mean. */
export function annotate(bubble, turn, confidence) {
  const notes = [turn.heard.map(describe).join(", ") || "nothing understood"];
  if (confidence !== undefined) notes.push(confidence.toFixed(2));
  bubble.append(element("small", "", notes.join(" · ")));
}

export function showTurn(turn) {
  documents.push(turn.voicexml);
  log("system", turn.say);
  showState(turn);
  $("turns").add(new Option(`Turn ${documents.length}: ${turn.act.type}`, "", false, true));
  showDocument();
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function describe({ type, slot, op, value, index }) {
  const parts = [type, slot, value && (op?.replace("_", " ") ?? "="), value, index];
  return parts.filter(Boolean).join(" ");
}

function scrollDown() {
  $("log").scrollTop = $("log").scrollHeight;
}

function showState({ matches, rows, slots }) {
  const count = element("strong", "", matches.toLocaleString("en"));
  $("matches").replaceChildren(count, ` of ${rows.toLocaleString("en")} rows match`);
  $("share").style.width = `${(100 * matches) / rows}%`;
  const filled = Object.entries(slots).map(([name, { value, level }]) => {
    const badge = element("td", "", element("span", level, level));
    return element("tr", "", element("th", "", name), element("td", "", value), badge);
  });
  $("slots").replaceChildren(...(filled.length ? filled : [element("caption", "", "No slot is filled yet.")]));
}

function showDocument() {
  // Splitting on a group leaves text at the even places and what matched at the odd ones.
  const colour = (text, pattern, kind, inner = (part) => [part]) =>
    text.split(pattern).map((part, at) => (at % 2 ? element("span", kind, ...inner(part)) : part));
  const source = documents[$("turns").selectedIndex];
  const values = (tag) => colour(tag, /("[^"]*")/, "value");
  $("voicexml").replaceChildren(...colour(source, /(<[?/a-z][^<>]*>)/, "tag", values));
}

$("turns").onchange = showDocument;
new ResizeObserver(scrollDown).observe($("log"));
