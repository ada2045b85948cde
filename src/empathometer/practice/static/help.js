// The fixed help text, over whatever screen is open, so that reading it loses nothing.
const dialog = document.getElementById("help");

export function showHelp({ paused }) {
  document.getElementById("paused").hidden = !paused;
  dialog.showModal();
}

document.getElementById("help-link").addEventListener("click", (event) => {
  event.preventDefault();
  showHelp({ paused: false });
});
if ("paused" in dialog.dataset) showHelp({ paused: true });
