// Conveniences only: every page works without them.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Thresholds answer as they move, and the address keeps up so that the view can be shared.
for (const form of all("form[data-instant]")) {
  let latest = 0;
  form.addEventListener("input", async ({ target }) => {
    const twin = target.dataset.mirrors
      ? form.elements[target.dataset.mirrors]
      : form.querySelector(`[data-mirrors=${target.name}]`);
    twin.value = target.value;
    if (!form.checkValidity()) return;
    const turn = ++latest;
    const url = "?" + new URLSearchParams(new FormData(form));
    const response = await fetch(url);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (turn !== latest || !response.ok) return;
    for (const part of all("[data-live]")) part.replaceChildren(...page.getElementById(part.id).childNodes);
    history.replaceState(null, "", url);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
}

for (const input of all("input[data-limit-mb]")) {
  input.addEventListener("change", () => {
    const limit = input.dataset.limitMb;
    input.setCustomValidity(input.files[0]?.size > limit * 1e6 ? `That is more than the limit of ${limit} MB.` : "");
    input.reportValidity();
  });
}

// Offer the values of the chosen outcome column.
for (const select of all("select#outcome")) {
  const offer = () => {
    for (const set of all("[data-values-of]")) set.hidden = set.disabled = set.dataset.valuesOf !== select.value;
  };
  select.addEventListener("change", offer);
  window.addEventListener("pageshow", offer);
}

// Show only the settings of an attribute's type.
for (const select of all("select[data-type]")) {
  const show = () => {
    for (const part of all("[data-for]", select.closest("fieldset"))) part.hidden = part.dataset.for !== select.value;
  };
  select.addEventListener("change", show);
  window.addEventListener("pageshow", show);
  show();
}

// Put levels in order with buttons. The text box stays the form's field.
for (const box of all("textarea[data-order]")) {
  if (!box.value) continue;
  const list = Object.assign(document.createElement("ol"), { className: "levels" });
  const button = (text, label, action) => {
    const made = Object.assign(document.createElement("button"), { type: "button", textContent: text, onclick: action });
    made.setAttribute("aria-label", label);
    return made;
  };
  const draw = () => {
    const levels = box.value.split("\n").filter((level) => level.trim());
    list.replaceChildren(...levels.map((level, place) => {
      const move = (step) => () => {
        const target = Math.min(Math.max(place + step, 0), levels.length - 1);
        [levels[place], levels[target]] = [levels[target], levels[place]];
        box.value = levels.join("\n");
        draw();
        list.children[target].children[step < 0 ? 0 : 1].focus();
      };
      const item = document.createElement("li");
      item.append(button("↑", `Move ${level} up`, move(-1)), button("↓", `Move ${level} down`, move(1)), level);
      return item;
    }));
  };
  const edit = button("Edit as text", "Edit the levels as text", () => {
    list.hidden = edit.hidden = true;
    box.hidden = false;
    box.focus();
  });
  box.hidden = true;
  box.after(list, edit);
  draw();
}

for (const section of all("[data-job]")) {
  const poll = async () => {
    const response = await fetch("?_format=json");
    const { job } = response.ok ? await response.json() : {};
    if (job?.state !== "running") return location.reload();
    section.querySelector("[role=status]").textContent = job.stage;
    section.querySelector("progress").value = job.share;
    Object.assign(section.querySelector(".warning"), { textContent: job.warning, hidden: !job.warning });
    setTimeout(poll, 400);
  };
  poll();
}
