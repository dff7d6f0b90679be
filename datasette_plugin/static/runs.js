// Keep each run's progress up to date, and reload when one starts or ends.

async function followRuns() {
  const sections = [...document.querySelectorAll("[data-job-id]")];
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
