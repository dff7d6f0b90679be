// Keep a review in the browser until it has been saved, so that leaving the page loses nothing.
// Signing out deletes the drafts, since whoever uses the browser next could read them.

const { site, author, posted } = document.getElementById("drafts").dataset;
const prefix = `icx-draft ${site} ${author} `;
const signOut = document.querySelector(".actor button");
const reviewForm = document.getElementById("review-form");

// A browser may refuse storage, or have no room left. The form works all the same.
function safely(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

const ownDrafts = () => safely(() => Object.keys(localStorage).filter((key) => key.startsWith(`${prefix}/`))) ?? [];

function countDrafts() {
  const { length } = ownDrafts();
  if (!signOut) return;
  signOut.textContent = length ? `Sign out and delete ${length} draft${length > 1 ? "s" : ""}` : "Sign out";
}

function keepDraftOf(form) {
  const { status, note } = form.elements;
  const key = `${prefix}${new URL(form.action).pathname} ${form.dataset.about}`;
  form.prepend(Object.assign(document.createElement("input"), { type: "hidden", name: "icx_draft", value: key }));
  const typed = () => JSON.stringify({ status: status.value, note: note.value });
  const keep = () => {
    safely(() => (status.value || note.value ? localStorage.setItem(key, typed()) : localStorage.removeItem(key)));
    countDrafts();
  };
  form.addEventListener("input", keep);

  const draft = safely(() => localStorage.getItem(key));
  // A form that has come back unsaved starts out with what was typed.
  if (!draft || draft === typed() || posted !== undefined) return;
  ({ status: status.value, note: note.value } = JSON.parse(draft));
  form.insertAdjacentHTML("beforebegin", `<p class="trying row" role="status">
    This is what you typed earlier. It is not saved yet. <button>Discard it</button></p>`);
  const notice = form.previousElementSibling;
  notice.querySelector("button").onclick = () => {
    form.reset();
    keep();
    notice.remove();
    status[0].focus();
  };
}

// Only the server knows that a review was saved. It then names its draft in a cookie.
const saved = document.cookie.match(/(?:^|; )icx_saved=([^;]+)/)?.[1];
if (saved) {
  safely(() => localStorage.removeItem(decodeURIComponent(saved)));
  document.cookie = "icx_saved=; path=/; max-age=0";
}
signOut?.form.addEventListener("submit", () => ownDrafts().forEach((key) => localStorage.removeItem(key)));
addEventListener("storage", countDrafts);
countDrafts();
if (reviewForm) keepDraftOf(reviewForm);
