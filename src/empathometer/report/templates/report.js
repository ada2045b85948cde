for (const box of document.querySelectorAll(".search")) {
  const input = box.querySelector("input");
  const runs = [...box.closest(".items").querySelectorAll(".run")];
  let texts;
  box.hidden = false;
  input.addEventListener("input", () => {
    texts ??= runs.map((run) => [...run.querySelectorAll(".item")].map((item) => [item, item.textContent.toLowerCase()]));
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    let found = 0;
    runs.forEach((run, index) => {
      for (const [item, text] of texts[index]) item.hidden = !words.every((word) => text.includes(word));
      const matches = texts[index].filter(([item]) => !item.hidden).length;
      run.open = words.length > 0 && matches > 0;
      found += matches;
    });
    box.querySelector("output").value = words.length ? `${found} of ${texts.flat().length} items match` : "";
  });
}

let opened = [];
addEventListener("beforeprint", () => {
  opened = [...document.querySelectorAll(".printed:not([open])")];
  for (const details of opened) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of opened) details.open = false;
});
