// As the form changes, ask the site to draw it again with fresh counts and messages. It works without this too.

const form = document.querySelector("form.defining");
const formStatus = document.getElementById("form-status");
// The form of a run that did not finish has that run in its address, and so a draft of its own.
const DRAFT = `icx-sql draft ${form.getAttribute("action")}`;
// How long after the last key the form is checked.
const PAUSE_MS = 700;
let asking = false, waiting = null, waitingFields, timer = null;

const typed = () => new URLSearchParams([...new FormData(form)].filter(([, value]) => typeof value === "string"));

const isRecount = (action) => action === "check" || action === "redraw";

// Make `old` like `fresh`, keeping its elements so that the focus and the scroll position stay.
function morph(old, fresh) {
  const spare = [...old.childNodes];
  for (const child of [...fresh.childNodes]) {
    const isSame = (node) => node.nodeName === child.nodeName && node.id === child.id;
    const place = child.id ? spare.findIndex(isSame) : spare.length && isSame(spare[0]) ? 0 : -1;
    if (place < 0) {
      old.insertBefore(child, spare[0] ?? null);
    } else {
      for (const gone of spare.splice(0, place)) gone.remove();
      update(spare.shift(), child);
    }
  }
  for (const gone of spare) gone.remove();
}

function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.dataset.arranges || old.id === "spec-file") return;
  const { value, checked } = fresh;
  for (const { name } of [...old.attributes]) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value: text } of fresh.attributes) {
    if (old.getAttribute(name) !== text) old.setAttribute(name, text);
  }
  morph(old, fresh);
  if (old.type === "checkbox") old.checked = checked;
  else if (old.matches("input, select, textarea") && old.value !== value) old.value = value;
}

async function drawn(fields, action) {
  const { redrawnAt } = form.dataset;
  const posted = { method: "POST", body: new URLSearchParams(`${fields}&action=${action}`) };
  const response = await (redrawnAt ? fetch(`${redrawnAt}?${fields}`) : fetch(form.getAttribute("action"), posted));
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("form.defining");
  if (!fresh) throw Object.assign(new Error(), { said: page.querySelector("[role=alert]")?.textContent.trim() });
  return fresh;
}

// One question at a time. An answer to a form that has changed since is dropped, so nothing typed is overwritten.
async function redraw(action, fields) {
  clearTimeout(timer);
  if (asking) {
    if (!waiting || isRecount(waiting)) waiting = action;
    waitingFields ??= fields;
    return;
  }
  asking = true;
  form.setAttribute("aria-busy", "true");
  formStatus.textContent = action === "check" && !form.dataset.redrawnAt ? "Counting…" : "";
  const before = String(typed());
  try {
    const fresh = await drawn(fields ?? before, action);
    if (String(typed()) === before) {
      show(fresh);
      if (!isRecount(action)) keepDraft();
      if (action !== "check" && form.dataset.pace === "slow") waiting ??= "check";
    } else {
      waiting = isRecount(action) ? waiting ?? afterAChange() : action;
    }
    formStatus.textContent = "";
  } catch ({ said = "The site did not answer, so the counts may be out of date." }) {
    const way = form.querySelector("[value=download]") ? ", and “Download as TOML” saves it" : "";
    formStatus.textContent = `${said} What you typed is still here${way}.`;
  }
  asking = false;
  const [next, nextFields] = [waiting, waitingFields];
  waiting = waitingFields = null;
  if (next) redraw(next, nextFields);
  else form.removeAttribute("aria-busy");
}

function show(fresh) {
  const focused = document.activeElement, { id, name, value } = focused;
  const top = focused.getBoundingClientRect().top;
  morph(form, fresh);
  arrangeLevels();
  if (!form.contains(focused) && !name) return;
  const same = document.getElementById(id) ?? [...form.elements].find((e) => e.name === name && e.value === value);
  if (same && same !== document.activeElement) same.focus({ preventScroll: true });
  if (same) scrollBy(0, same.getBoundingClientRect().top - top);
}

// Counting a large table takes a while, so its form is first drawn without counts.
const afterAChange = () => (form.dataset.pace === "quick" ? "check" : "redraw");

function keepDraft(wasRun = false) {
  try {
    sessionStorage.setItem(DRAFT, JSON.stringify({ fields: String(typed()), wasRun }));
  } catch {
    // The browser keeps no drafts.
  }
}

function storedDraft() {
  try {
    return JSON.parse(sessionStorage.getItem(DRAFT));
  } catch {
    return null;
  }
}

function restore(draft) {
  const fields = new URLSearchParams(draft.fields);
  for (const [name, value] of typed()) if (name.endsWith("token")) fields.set(name, value);
  redraw(afterAChange(), String(fields));
}

function changed(delay) {
  keepDraft();
  clearTimeout(timer);
  form.setAttribute("aria-busy", "true");
  timer = setTimeout(() => redraw(afterAChange()), delay);
}

// Put levels in order with buttons. The text box stays the form's field.
function arrangeLevels() {
  for (const arranger of form.querySelectorAll("[data-arranges]")) {
    const box = document.getElementById(arranger.dataset.arranges);
    const levels = box.value.split("\n").filter((level) => level.trim());
    if (arranger.drawnFor === box.value) continue;
    arranger.drawnFor = box.value;
    const list = Object.assign(document.createElement("ol"), { className: "arranged" });
    list.append(...levels.map((level, place) => {
      const item = document.createElement("li");
      for (const [side, [arrow, word, step]] of [["↑", "up", -1], ["↓", "down", 1]].entries()) {
        const button = Object.assign(document.createElement("button"), { type: "button", textContent: arrow });
        button.setAttribute("aria-label", `Move ${level} ${word}`);
        button.onclick = () => {
          const target = Math.min(Math.max(place + step, 0), levels.length - 1);
          [levels[place], levels[target]] = [levels[target], levels[place]];
          box.value = levels.join("\n");
          arrangeLevels();
          arranger.querySelector("ol").children[target].children[side].focus();
          changed(PAUSE_MS);
        };
        item.append(button);
      }
      item.append(level);
      return item;
    }));
    arranger.replaceChildren(list);
  }
}

// A link to a mistake unfolds whatever hides its field.
form.addEventListener("click", (event) => {
  const field = event.target.hash && document.getElementById(event.target.hash.slice(1));
  if (!field) return;
  event.preventDefault();
  for (let part = field; (part = part.parentElement.closest("details")); ) part.open = true;
  field.focus();
  field.scrollIntoView({ block: "center" });
});

arrangeLevels();
document.querySelector("#mistakes.warning")?.focus();

if (form.dataset.pace) {
  document.getElementById("spec-file")?.removeAttribute("hidden");
  form.addEventListener("input", async ({ target }) => {
    if (target.dataset.into) {
      if (!target.files[0]) return;
      document.getElementById(target.dataset.into).value = await target.files[0].text();
      return redraw("load");
    }
    // The values that were ticked belong to the column that was chosen before.
    for (const name of target.dataset.clears?.split(" ") ?? []) {
      for (const box of document.getElementsByName(name)) box.checked = false;
    }
    changed(target.matches("select, [type=checkbox]") ? 0 : PAUSE_MS);
  });
  form.addEventListener("submit", (event) => {
    const { name, value } = event.submitter ?? {};
    clearTimeout(timer);
    if (value === "run") keepDraft(true);
    if (name !== "action" || value === "run" || value === "download") return;
    event.preventDefault();
    redraw(value);
  });

  // After Back or a reload, the form is as it was left. On a later visit, that is offered.
  const cameBack = ["reload", "back_forward"].includes(performance.getEntriesByType("navigation")[0]?.type);
  const draft = storedDraft(), offer = document.getElementById("draft");
  if (draft && cameBack) {
    restore(draft);
  } else if (form.dataset.pace === "slow" && form.querySelector("[data-counted=no]") && !form.querySelector("#alert")) {
    redraw("check");
  }
  if (draft && !cameBack && !draft.wasRun && offer) {
    offer.hidden = false;
    offer.querySelector("button").onclick = () => {
      offer.hidden = true;
      restore(draft);
    };
  }
}
