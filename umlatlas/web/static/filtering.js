// A facet is a link to a new page. This takes the visitor back to it there: its focus, and on a phone its drawer.

const filters = document.querySelector("#filters");

filters.addEventListener("click", (event) => {
  const link = event.target.closest("[data-option]");
  const byKeyboard = event.detail === 0;
  if (link && (byKeyboard || filters.matches(":popover-open"))) sessionStorage.setItem("option", link.dataset.option);
});

const option = sessionStorage.getItem("option");
if (option) {
  sessionStorage.removeItem("option");
  if (!filters.checkVisibility()) filters.showPopover();
  const link = filters.querySelector(`[data-option="${CSS.escape(option)}"]`);
  link?.closest("details")?.setAttribute("open", "");
  link?.focus();
}
