// A bar for the time in which each entry held.

const DAY = 864e5;

function drawTimeline(entries) {
  const held = entries.filter((entry) => entry.held && entry.list !== "proposals");
  const dated = held.filter((entry) => entry.held[0]).sort((a, b) => b.held[0].localeCompare(a.held[0]));
  const today = Date.parse(data.today), chosen = Date.parse(view.day || data.today);
  const start = (entry) => Date.parse(entry.held[0]);
  const end = (entry) => Date.parse(entry.held[1]) || null;
  const first = dated.reduce((day, entry) => Math.min(day, start(entry)), today - 7 * DAY);
  const latest = dated.reduce((day, entry) => Math.max(day, start(entry), end(entry)), today);
  // One far-off end date would squeeze all the rest into a corner.
  const last = Math.min(latest + (today - first) / 10, today + Math.max(today - first, 30 * DAY));
  const at = (day) => (100 * (Math.max(first, Math.min(day, last)) - first)) / (last - first);
  const iso = (day) => html("span", {}, new Date(day).toISOString().slice(0, 10));
  find(".axis").replaceChildren(...(dated.length ? [iso(first), iso(last)] : []));
  find("#timeline").style.setProperty("--day", `${at(chosen)}%`);
  const undated = held.length > dated.length ? `; ${count(held.length - dated.length)} undated` : "";
  const note = `when each memory held; the line is ${isToday() ? "today" : view.day}${undated}`;
  list("timeline", dated, 12, (entry) => {
    const span = `${entry.held[0]} to ${entry.held[1] ?? "no end"}`;
    const bar = html("div", { class: "bar" });
    bar.style.left = `${at(start(entry))}%`;
    bar.style.right = `${100 - at(end(entry) ?? last)}%`;
    const state = isInForce(entry) ? "" : start(entry) > chosen ? "later" : "over";
    return html("li", { class: `span ${state}` },
      entryLink(`timeline-${entry.number}`, entry),
      html("div", { class: "track", role: "img", title: span }, bar));
  }, note);
}
