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

const draftAt = (key) => safely(() => JSON.parse(localStorage.getItem(key)));

function keepDraftOf(form) {
  const { status, note } = form.elements;
  const { audit, about, rows, id } = form.dataset;
  const key = `${prefix}${new URL(form.action).pathname} ${about}`;
  form.prepend(Object.assign(document.createElement("input"), { type: "hidden", name: "icx_draft", value: key }));
  const keep = () => {
    const typed = JSON.stringify({ status: status.value, note: note.value, audit, about, rows, id });
    safely(() => (status.value || note.value ? localStorage.setItem(key, typed) : localStorage.removeItem(key)));
    countDrafts();
  };
  form.addEventListener("input", keep);

  // A rerun on other rows may have given this person another address.
  const hasMoved = (draft) => draft?.audit === audit && draft.about === about && draft.rows !== rows;
  const found = draftAt(key) ? key : ownDrafts().find((other) => hasMoved(draftAt(other)));
  if (!found) return;
  const draft = draftAt(found);
  // A form that has come back unsaved starts out with what was typed.
  const isShown = posted !== undefined || (draft.status === status.value && draft.note === note.value);
  if (!isShown) ({ status: status.value, note: note.value } = draft);
  safely(() => localStorage.removeItem(found));
  keep();
  if (isShown) return;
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

// A draft whose person a rerun has lost is on no case, but can still be read here.
function listDrafts(section) {
  for (const key of ownDrafts()) {
    const { audit, id, status, note } = draftAt(key) ?? {};
    if (audit !== section.dataset.audit) continue;
    section.insertAdjacentHTML("beforeend", `<p><span class="note"></span> <button>Discard it</button></p>`);
    const line = section.lastElementChild;
    line.firstChild.textContent = `On individual ${id}, as numbered then${status && `, ${status}`}: ${note}`;
    line.lastChild.onclick = () => {
      localStorage.removeItem(key);
      line.remove();
      countDrafts();
    };
    section.hidden = false;
  }
}

// Writing tells the server that the case is still open here. Its answer says whether a colleague came first.
function holdCaseOf(form) {
  let askedAt = -Infinity;
  const ask = async ({ target }) => {
    if (target.matches("button") || performance.now() - askedAt < 60_000) return;
    askedAt = performance.now();
    const text = await fetch(form.action).then((response) => response.text(), () => "");
    const answer = new DOMParser().parseFromString(text, "text/html").getElementById("in-use");
    if (answer) document.getElementById("in-use").replaceChildren(...answer.childNodes);
  };
  form.addEventListener("focusin", ask);
  form.addEventListener("input", ask);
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
if (reviewForm) {
  keepDraftOf(reviewForm);
  holdCaseOf(reviewForm);
}
document.querySelectorAll("#unsaved").forEach(listDrafts);
