// The fixed help text, over whatever screen is open, so that reading it loses nothing.
const dialog = document.getElementById("help");

// Resolves once it is closed, to true if the trainee said that their words were about the role-play.
export function showHelp({ paused }) {
  for (const id of ["paused", "role-play"]) document.getElementById(id).hidden = !paused;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "role-play"), { once: true });
  });
}

document.getElementById("help-link").addEventListener("click", (event) => {
  event.preventDefault();
  showHelp({ paused: false });
});
if ("paused" in dialog.dataset) showHelp({ paused: true });
