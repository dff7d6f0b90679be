// Conveniences only: every page works without them.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];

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

// Offer the values found in the column that a filter names.
for (const filter of all("[data-filter]")) {
  const [column, operator] = filter.querySelectorAll("select");
  const offer = ({ target }) => {
    const old = filter.querySelector("[name=value]");
    const values = JSON.parse(column.selectedOptions[0].dataset.values ?? "[]");
    const isChoice = values.length > 0 && operator.value !== "contains";
    const kept = target === column && (isChoice || old.options) ? "" : old.value;
    const field = Object.assign(document.createElement(isChoice ? "select" : "input"), { name: "value" });
    field.setAttribute("aria-label", "Value");
    if (isChoice) {
      const offered = kept && !values.includes(kept) ? [kept, ...values] : values;
      field.append(...offered.map((value) => new Option(value, value, false, value === kept)));
    } else {
      Object.assign(field, { value: kept, size: 14 });
    }
    field.hidden = operator.value === "missing";
    old.replaceWith(field);
  };
  column.addEventListener("change", offer);
  operator.addEventListener("change", offer);
}

// Keep each run's progress up to date, and reload when one starts or ends.
async function followRuns() {
  const sections = all("[data-job-id]");
  if (!sections.length) return;
  const say = (section, text) => {
    const status = section.querySelector("[role=status]");
    if (status.textContent !== text) status.textContent = text;
  };
  try {
    const response = await fetch("?_format=json");
    const page = response.ok ? await response.json() : {};
    for (const section of sections) {
      const job = (page.runs ?? [page.job]).find((listed) => listed?.id === section.dataset.jobId);
      if (job?.status !== section.dataset.status) return location.reload();
      say(section, job.stage);
      section.querySelector("progress").value = job.share;
      section.querySelector(".time-left").textContent = job.time_left.replace(/^./, (first) => first.toUpperCase());
      Object.assign(section.querySelector(".warning"), { textContent: job.warning, hidden: !job.warning });
    }
  } catch {
    for (const section of sections) {
      say(section, "The site is not answering. If it was stopped, so was this run.");
      section.querySelector(".time-left").textContent = "";
    }
  }
  setTimeout(followRuns, 500);
}

followRuns();
