// The review desk. A key moves on at once, and its label is sent behind it; requests go one at a time, in order.

import { ReviewQueue } from "./review-queue.js";

const $ = (selector) => document.querySelector(selector);
const [tiles, rater, zoomed] = [$("#tiles"), $("#rater"), $("#zoomed")];
const asked = JSON.parse($(".desk").dataset.queue);
const isBlind = Boolean(asked.sample) && !asked.disputed;
const SCREENFUL = 12;

const types = new Map([...document.querySelectorAll("[data-type]")].map((each) => [each.dataset.type, each]));
const nameOf = (type) => (types.get(type)?.lastElementChild ?? types.get(type))?.textContent ?? type;
const hueOf = (type) => types.get(type)?.className ?? "other";
const pictureOf = (picture, size) => `/diagrams/${picture.id}/${size}.webp`;

let queue;
let isGrid = sessionStorage.getItem("grid") === "true";
let focus = 0;

const shown = () => queue?.waiting.slice(0, isGrid ? SCREENFUL : 1) ?? [];
const choiceOf = (picture) => picture.choice ?? (asked.disputed ? null : picture.suggestion);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function tile(picture, at) {
  const address = pictureOf(picture, isGrid ? "thumbnail" : "picture");
  // A tile that stays keeps its image, and a new one never shows the last picture while it loads.
  const image = [...tiles.querySelectorAll("img")].find((each) => each.getAttribute("src") === address) ?? new Image();
  if (!image.src) Object.assign(image, { src: address, alt: "" });
  const type = choiceOf(picture);
  const label = type ? element("span", `stereotype ${hueOf(type)}`, nameOf(type)) : element("span", "hint", "no label yet");
  const share = picture.choice ? "yours" : type ? percent(picture.probabilities[type]) : "";
  const made = element("div", "card", element("div", "plate", image), element("p", "caption", label, element("span", "hint", share)));
  Object.assign(made, { id: `tile-${at}`, role: "option", ariaSelected: at === focus });
  made.dataset.id = picture.id;
  made.classList.toggle("changed", Boolean(picture.choice));
  made.addEventListener("click", () => (at === focus ? actions.zoom() : move(at - focus)));
  return made;
}

const percent = (share) => (share === undefined ? "" : `${Math.round(100 * share)}%`);

function evidence(picture) {
  const rows = (entries) => element("ul", "bars", ...entries);
  const said = Object.entries(picture.labels).map(([who, type]) =>
    element("li", hueOf(type), element("span", "", who), element("span", "stereotype", nameOf(type))),
  );
  if (said.length) return [element("h2", "", "The raters say"), rows(said)];
  if (!picture.suggestion) return [element("p", "hint", "Blind: no guess by the model, and no other rater’s label.")];
  const guesses = Object.entries(picture.probabilities).map(([type, share]) =>
    element("li", hueOf(type), element("span", "", nameOf(type)), Object.assign(element("progress", ""), { value: share, ariaHidden: true }), percent(share)),
  );
  return [element("h2", "", "The model says ", element("span", `stereotype ${hueOf(picture.suggestion)}`, nameOf(picture.suggestion))), rows(guesses)];
}

function draw() {
  const pictures = shown();
  focus = Math.max(Math.min(focus, pictures.length - 1), 0);
  tiles.classList.toggle("grid", isGrid);
  tiles.replaceChildren(...pictures.map(tile));
  tiles.setAttribute("aria-activedescendant", pictures.length ? `tile-${focus}` : "");
  $("#nameless").hidden = Boolean(queue);
  $("#finished").hidden = !queue?.isFinished;
  tiles.hidden = !queue || queue.isFinished;
  $("#finished p").textContent = queue?.skipped ? `You skipped ${queue.skipped}. Reload the page to see them again.` : "";
  $("#left").textContent = queue?.left?.toLocaleString("en") ?? "…";
  $("#done").textContent = queue?.done ? `${queue.done.toLocaleString("en")} done` : "";
  $("#evidence").replaceChildren(...(pictures.length ? evidence(pictures[focus]) : []));
  const ready = pictures.filter(choiceOf).length;
  $("[data-action=accept] span").textContent = isGrid ? `Confirm ${ready}` : "Accept";
  $("[data-action=accept]").disabled = !ready;
  $("[data-action=undo]").disabled = !queue?.canUndo;
  $("[data-action=grid] span").textContent = isGrid ? "Single" : "Grid";
  for (const next of queue?.waiting.slice(pictures.length, isGrid ? 2 * SCREENFUL : 4) ?? []) {
    next.preloaded ??= Object.assign(new Image(), { src: pictureOf(next, isGrid ? "thumbnail" : "picture") });
  }
}

function say(text, isFault = false) {
  Object.assign($("#said"), { textContent: text, className: isFault ? "bad" : "hint" });
}

function send(pictures) {
  if (!pictures.length) return;
  queue.label(pictures, Object.fromEntries(pictures.map((each) => [each.id, choiceOf(each)])));
  say(pictures.length > 1 ? `Labelled ${pictures.length} pictures.` : `Labelled as ${nameOf(choiceOf(pictures[0]))}.`);
  move(-focus);
}

function give(type) {
  const picture = shown()[focus];
  if (!picture) return;
  picture.choice = type;
  if (isGrid) move(isBlind ? 1 : 0);
  else send([picture]);
}

function move(by) {
  if (shown()[focus + by]) focus += by;
  draw();
  $(`#tile-${focus}`)?.scrollIntoView({ block: "nearest" });
}

const actions = {
  accept: () => send(shown().filter(choiceOf)),
  reject: () => give("not_uml"),
  skip: () => queue?.skip(shown()),
  undo() {
    if (!queue?.canUndo) return;
    const pictures = queue.undo();
    if (pictures.length === 1) delete pictures[0].choice;
    say(pictures.length > 1 ? `Took back ${pictures.length} pictures.` : "Took the last one back.");
    move(-focus);
  },
  grid() {
    sessionStorage.setItem("grid", (isGrid = !isGrid));
    move(-focus);
  },
  zoom() {
    if (!shown()[focus]) return;
    zoomed.replaceChildren(Object.assign(new Image(), { src: pictureOf(shown()[focus], "picture"), alt: "" }));
    zoomed.showModal();
  },
};

function perform(control) {
  zoomed.close();
  if (control.dataset.type) give(control.dataset.type);
  else actions[control.dataset.action]();
}

function start() {
  localStorage.setItem("rater", rater.value);
  queue?.abandon();
  const onFault = (message) => say(message, true);
  queue = isBlind && !rater.value.trim() ? null : new ReviewQueue(asked, rater.value, isBlind, 2 * SCREENFUL, draw, onFault);
  draw();
  (queue ? $(".desk") : rater).focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const key = event.key === " " ? "Space" : event.key.length === 1 ? event.key.toUpperCase() : event.key;
  if (["Enter", "Space"].includes(key) && event.target.matches("a, button")) return;
  const columns = getComputedStyle(tiles).gridTemplateColumns.split(" ").length;
  const step = isGrid && !zoomed.open && { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key];
  const control = $(`.keys [aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!step && !control) return;
  event.preventDefault();
  if (step) move(step);
  else if (event.repeat) return; // a key that is held down must not label pictures unseen
  else if (key === "Space" && zoomed.open) zoomed.close();
  else perform(control);
});

$(".keys").addEventListener("click", (event) => {
  const control = event.target.closest("button");
  if (!control) return;
  $(".desk").focus(); // or Enter would press this button again
  perform(control);
});
$("#other").addEventListener("change", ({ target }) => {
  give(target.value);
  target.value = "";
  $(".desk").focus();
});
$("#only")?.addEventListener("change", ({ target }) => location.assign(`/review?type=${encodeURIComponent(target.value)}`));
zoomed.addEventListener("click", () => zoomed.close());
rater.addEventListener("change", start);
window.addEventListener("beforeunload", (event) => queue?.isSending && event.preventDefault());

rater.value ||= localStorage.getItem("rater") ?? "";
start();
