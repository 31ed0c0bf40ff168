// On every page: "/" goes to the search box, a chosen, dropped or pasted picture is searched by,
// and a form that takes a while says so.

const FIELDS = "input, select, textarea";
const form = document.querySelector("#by-picture");
const chooser = form.elements.image;
const notice = document.querySelector("#notice");
const drop = document.querySelector("#drop");

async function searchBy(file) {
  const { megabytes } = chooser.dataset;
  if (file.size > megabytes * 2 ** 20) {
    notice.textContent = `That picture is too large. Choose one of at most ${megabytes} MB.`;
    chooser.value = "";
    return;
  }
  notice.textContent = "Looking for diagrams like your picture…";
  const transfer = new DataTransfer();
  transfer.items.add(file);
  chooser.files = transfer.files;
  await keepPreview(file).catch(() => sessionStorage.removeItem("preview"));
  form.submit();
}

// The browser keeps the preview, since a server that gave uploads back would host anybody's pictures.
async function keepPreview(file) {
  const picture = await createImageBitmap(file, { resizeWidth: 160, resizeQuality: "high" });
  const canvas = Object.assign(document.createElement("canvas"), { width: picture.width, height: picture.height });
  canvas.getContext("2d").drawImage(picture, 0, 0);
  sessionStorage.setItem("preview", JSON.stringify({ url: canvas.toDataURL() }));
}

function showPreview(image) {
  const preview = { upload: image.dataset.upload, ...JSON.parse(sessionStorage.getItem("preview")) };
  if (!preview.url || preview.upload !== image.dataset.upload) return;
  sessionStorage.setItem("preview", JSON.stringify(preview));
  Object.assign(image, { src: preview.url, hidden: false });
}

chooser.addEventListener("change", () => chooser.files.length && searchBy(chooser.files[0]));

document.addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  // Office programs copy text with a picture of it.
  if (!files.length || (event.target.matches(FIELDS) && types.includes("text/plain"))) return;
  event.preventDefault();
  searchBy(files[0]);
});

// A sheet or a model that is dropped on a page with a field for one is meant for that field.
function isToSearchBy({ items }) {
  const file = [...items].find((each) => each.kind === "file");
  return file && (file.type.startsWith("image/") || !document.querySelector("main [type=file]"));
}

document.addEventListener("dragover", (event) => {
  if (!isToSearchBy(event.dataTransfer)) return;
  event.preventDefault();
  drop.hidden = false;
});
drop.addEventListener("dragleave", () => (drop.hidden = true));
document.addEventListener("drop", (event) => {
  drop.hidden = true;
  if (!isToSearchBy(event.dataTransfer)) return;
  event.preventDefault();
  searchBy(event.dataTransfer.files[0]);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches(FIELDS)) return;
  event.preventDefault();
  document.querySelector("#q").focus();
  document.querySelector("#q").select();
});

document.addEventListener("submit", ({ target }) => (notice.textContent = target.dataset.waiting ?? ""));

window.addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  notice.textContent = "";
  form.reset();
});

document.querySelectorAll("[data-upload]").forEach(showPreview);
