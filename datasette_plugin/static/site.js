// Conveniences only: every page works without them.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Thresholds answer as they move, and the address keeps up so that the view can be shared.
for (const form of all("form[data-instant]")) {
  const problem = form.querySelector("[role=alert]");
  const say = (cause) => {
    problem.hidden = !cause;
    problem.textContent = cause && `${cause} The figures on this page are still for ${shownSettings()}.`;
    document.body.classList.toggle("stale", Boolean(cause));
  };
  const shownSettings = () => document.querySelector("[data-settings]").dataset.settings;

  let latest = 0;
  const update = async () => {
    const turn = ++latest;
    const invalid = form.querySelector("input:invalid");
    if (invalid) return say(`The ${invalid.name} must be a number from ${invalid.min} to ${invalid.max}.`);
    const url = "?" + new URLSearchParams(new FormData(form));
    let response, page;
    try {
      response = await fetch(url);
      page = new DOMParser().parseFromString(await response.text(), "text/html");
    } catch {
      return turn === latest && say("The server could not be reached. Press Apply to try again.");
    }
    if (turn !== latest) return;
    if (!response.ok) {
      return say(page.querySelector("[role=alert]")?.textContent ?? `The server answered ${response.status}.`);
    }
    for (const part of all("[data-live]")) part.replaceChildren(...page.getElementById(part.id).childNodes);
    history.replaceState(null, "", url);
    say("");
  };

  form.addEventListener("input", ({ target }) => {
    const twin = target.dataset.mirrors
      ? form.elements[target.dataset.mirrors]
      : form.querySelector(`[data-mirrors=${target.name}]`);
    twin.value = target.value;
    update();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    update();
  });
}

for (const input of all("input[data-limit-mb]")) {
  input.addEventListener("change", () => {
    const limit = input.dataset.limitMb;
    input.setCustomValidity(input.files[0]?.size > limit * 1e6 ? `That is more than the limit of ${limit} MB.` : "");
    input.reportValidity();
  });
}
