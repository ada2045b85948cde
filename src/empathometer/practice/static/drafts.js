// Saves what is typed soon after each change, and as the page closes. The server leaves out any sign of danger.
const DELAY = 300; // Milliseconds.

export function keepDrafts(element, address, fields) {
  let timer = null;
  let saving = Promise.resolve();
  const post = () => fetch(address, { method: "POST", body: new URLSearchParams(fields()), keepalive: true }).catch(() => {});

  function stopWaiting() {
    clearTimeout(timer);
    timer = null;
  }

  // One at a time, so that an older draft cannot land on a newer one, or on the message that it became.
  function save() {
    stopWaiting();
    saving = saving.then(post);
  }

  element.addEventListener("input", () => {
    stopWaiting();
    timer = setTimeout(save, DELAY);
  });
  addEventListener("pagehide", () => timer && post());
  document.addEventListener("visibilitychange", () => timer && post());
  return { save, settled: () => (stopWaiting(), saving) };
}
