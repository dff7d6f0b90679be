// Offer the values found in the column that a filter names.
"use strict";

for (const filter of document.querySelectorAll("[data-filter]")) {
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
