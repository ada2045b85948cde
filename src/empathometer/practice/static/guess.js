import { keepDrafts } from "./drafts.js";

const form = document.getElementById("guess");
const drafts = keepDrafts(form, form.dataset.draft, () => new FormData(form));
form.addEventListener("submit", drafts.settled);
