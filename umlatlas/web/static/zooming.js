// Zoom by buttons, keys, a click or Ctrl and the wheel. Moving is scrolling, which a mouse can also drag.

const STEP = 1.5;
const LARGEST = 6;
const stage = document.querySelector("#stage");
const picture = stage.querySelector("img");
const controls = document.querySelector("#zoom");

function report() {
  controls.querySelector("output").value = `${Math.round((100 * picture.width) / picture.naturalWidth)}%`;
}

function fit() {
  stage.classList.remove("zoomed");
  picture.style.width = "";
}

// The point of the picture under (clientX, clientY) stays there.
function zoom(factor, { clientX, clientY } = middle()) {
  const before = picture.getBoundingClientRect();
  const width = Math.min(before.width * factor, picture.naturalWidth * LARGEST);
  fit();
  if (width <= picture.width + 1) return;
  stage.classList.add("zoomed");
  picture.style.width = `${width}px`;
  const after = picture.getBoundingClientRect();
  const growth = after.width / before.width;
  stage.scrollBy(
    after.left + (clientX - before.left) * growth - clientX,
    after.top + (clientY - before.top) * growth - clientY,
  );
}

function middle() {
  const { left, top, width, height } = stage.getBoundingClientRect();
  return { clientX: left + width / 2, clientY: top + height / 2 };
}

const actions = { "+": () => zoom(STEP), "=": () => zoom(STEP), "-": () => zoom(1 / STEP), 0: fit };

controls.addEventListener("click", (event) => actions[event.target.closest("button")?.dataset.zoom]?.());
stage.parentElement.addEventListener("keydown", (event) => event.ctrlKey || event.metaKey || actions[event.key]?.());
stage.addEventListener("click", (event) => stage.classList.contains("zoomed") || zoom(2, event));
stage.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 200), event);
});
stage.addEventListener("pointermove", (event) => {
  if (event.pointerType === "mouse" && event.buttons === 1 && event.target === picture) {
    stage.scrollBy(-event.movementX, -event.movementY);
  }
});

try {
  await picture.decode();
  new ResizeObserver(report).observe(picture);
  controls.hidden = false;
} catch {
  stage.hidden = true;
  document.querySelector("#lost").hidden = false;
}
