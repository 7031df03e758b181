// The page as a whole: its filters, the brief, the sources, and the entry that is open.

const MARKS = { briefed: "At session start", pinned: "Pinned", guard: "Guards", outdated: "Outdated", disagrees: "Disagreeing" };
const hasMark = (entry, mark) => (mark === "briefed" ? reader().briefed.has(entry.id) : entry.marks.includes(mark));
const isListed = (entry) => view.ended || isInForce(entry);

// The entries that pass every filter, or every filter but one.
function matching(but) {
  const words = folded(view.words).split(/[\s`]+/).filter(Boolean);
  const related = new Set(data.named.filter(([, name]) => name === view.entity).map(([id]) => id));
  const tests = {
    words: (entry) => words.every((word) => entry.words.includes(word)),
    category: (entry) => entry.category === view.category,
    mark: (entry) => hasMark(entry, view.mark),
    source: (entry) => entry.source === view.source,
    entity: (entry) => related.has(entry.id),
  };
  const inUse = Object.keys(tests).filter((filter) => view[filter] && filter !== but);
  return data.entries.filter((entry) => inUse.every((filter) => tests[filter](entry)));
}

function drawChips() {
  const chip = (filter, value, label) =>
    button(`${filter}-${value}`, () => toggle(filter, value), { "aria-pressed": view[filter] === value }, label);
  const counted = (filter, titles, has) => {
    const entries = matching(filter).filter(isListed);
    return titles.map(([value, title]) =>
      chip(filter, value, `${title} ${count(entries.filter((entry) => has(entry, value)).length)}`));
  };
  const lifting = (filter, label) => button(`lift-${filter}`, () => {
    if (filter === "day") find("#day").value = data.today;
    go({ [filter]: "" });
  }, { "aria-pressed": true }, `${label} ×`);
  const marks = Object.entries(MARKS).filter(([mark]) => view.mark === mark || data.entries.some((entry) => hasMark(entry, mark)));
  find("#categories").replaceChildren(
    ...counted("category", [["", "All"], ...data.categories], (entry, name) => !name || entry.category === name));
  find("#marks").replaceChildren(
    ...["source", "entity"].filter((filter) => view[filter]).map((filter) => lifting(filter, view[filter])),
    ...(isToday() ? [] : [lifting("day", `As it stood on ${view.day}`)]),
    ...counted("mark", marks, hasMark));
}

// A proposed decision record may be dozens of entries, and its first stands for them all.
function drawProposals(proposals) {
  const groups = [...grouped(proposals, (entry) => (!view.source && entry.source) || entry.number).values()];
  list("proposals", groups, 3, ([first, ...rest], name) => {
    const showFile = () => go({ source: first.source });
    const more = rest.length && button(`rest-${first.number}`, showFile, { class: "fold" }, `${count(rest.length)} more in this file`);
    return filled(entryRow(first, name), {}, [more]);
  }, `${count(groups.length)}, unconfirmed until you decide`);
}

function drawBrief() {
  const { name, brief, briefed, characters } = reader();
  let links = 0;
  const withLinks = (text) => text.split(/(?<=\[id )([\w.-]+)/).map((part, at) =>
    (at % 2 && byId.has(part) ? entryLink(`brief-link-${links++}`, byId.get(part), part) : part));
  const text = html("div", { class: "brief" }, rich(brief, withLinks));
  const size = `${entryCount(briefed.size)}, ${count(characters)} characters`;
  find("#reader").value = name;
  find("#brief small").textContent = characters ? `${size}${isToday() ? "" : `, on ${data.today}`}` : "nothing";
  find("#brief > div").replaceChildren(...(characters > LONG_TEXT ? folding("brief", text) : [text]));
}

function drawSources() {
  const adopted = matching("source").filter((entry) => entry.source && isListed(entry));
  const files = grouped(adopted, (entry) => entry.source);
  const { briefed, loaded, host } = reader();
  list("sources", [...files], 8, ([file, entries]) => {
    const among = (ids, words) => {
      const number = entries.filter((entry) => ids.has(entry.id)).length;
      return number && `, ${count(number)} ${words}`;
    };
    return html("li", { class: "source" },
      button(`source-${file}`, () => toggle("source", file), { "aria-pressed": view.source === file }, file),
      html("span", {}, entryCount(entries.length), among(loaded, `loaded by ${host}`), among(briefed, "at session start")));
  }, `${count(files.size)}, read where they lie`);
}

function drawChosen() {
  const dialog = find("#chosen"), entry = byId.get(view.entry);
  if (!view.entry) return dialog.close();
  const missing = html("li", {}, `No entry on this page has the id ${view.entry}.`);
  find("#chosen ul").replaceChildren(entry ? entryRow(entry, "chosen") : missing);
  if (!dialog.open) dialog.showModal();
}

function draw() {
  const chosen = matching(), inForce = chosen.filter(isInForce);
  const open = (name) => inForce.filter((entry) => entry.list === name);
  drawChips();
  drawProposals(open("proposals"));
  list("work", open("work"), 10, entryRow);
  list("entries", chosen.filter((entry) => (isInForce(entry) ? entry.list === "entries" : view.ended)), 50, entryRow);
  drawBrief();
  drawSources();
  drawGraph(inForce);
  drawTimeline(chosen);
  drawChosen();
}

function setUp() {
  find("#proposals").hidden = !data.entries.some((entry) => entry.list === "proposals");
  find("#sources").hidden = !data.entries.some((entry) => entry.source);
  for (const heading of document.querySelectorAll("section:not([hidden]) > h2")) {
    const { id } = heading.parentElement;
    const jump = () => {
      go({});
      heading.focus();
      heading.scrollIntoView();
    };
    filled(heading, { id: `${id}-heading`, tabindex: -1 }, []);
    find("#jumps").append(button(`to-${id}`, jump, {}, heading.firstChild.data.trim()));
  }
  find("#reader").append(...data.readers.map(({ name, title }) => html("option", { value: name }, title)));
  find("#reader").onchange = ({ target }) => go({ reader: target.value }, "reader");
  find("#filter").oninput = ({ target }) => go({ words: target.value }, "words");
  find("#ended").onchange = ({ target }) => go({ ended: target.checked ? "1" : "" });
  find("#day").onchange = ({ target }) => go({ day: target.value === data.today ? "" : target.value }, "day");
  find("#close").onclick = find("#chosen").oncancel = closeEntry;
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input") || view.entry) return;
    event.preventDefault();
    find("#filter").focus();
  });
  let width = innerWidth; // a phone's height changes whenever its keyboard or toolbar shows
  addEventListener("resize", () => {
    if (width !== innerWidth) redraw();
    width = innerWidth;
  });
  addEventListener("beforeunload", keepPlace);
  addEventListener("popstate", restore);
  history.scrollRestoration = "manual";
}

setUp();
restore();
