// Lists of entries, and one entry: its text, its place, and when the agent is told.

const LONG_TEXT = 700, MORE_ROWS = 200;
const byId = new Map();

for (const [number, entry] of data.entries.entries()) {
  const { id, heading, category, scope, status, tags, marks, place, agent } = entry;
  const text = plain(["", ...(entry.body ??= [])]);
  const notes = [...(entry.remarks ?? []), ...(entry.moments ?? [])].flat(Infinity).filter((word) => word !== "code");
  const words = [id, text, heading, category, scope, status, tags, marks, place, agent, notes];
  Object.assign(entry, { number, marks: marks ?? [], words: folded(words.join(" ")) });
  entry.isLong = text.length > LONG_TEXT || text.split("\n").length > 12;
  if (entry.current || !byId.has(id)) byId.set(id, entry);
}
for (const each of data.readers) {
  Object.assign(each, { briefed: new Set(each.briefed), loaded: new Set(each.loaded) });
}

// Only some rows are built, which keeps typing quick among thousands of entries.
function list(name, things, size, row, note = count(things.length)) {
  const shown = unfolded[name] ?? size, rows = things.slice(0, shown).map((thing) => row(thing, name));
  rows.forEach((element, at) => filled(element, { id: `${name}-row-${at}`, tabindex: -1 }, []));
  if (things.length > shown) {
    const extend = () => unfold(name, shown + MORE_ROWS, `${name}-row-${shown}`);
    const more = button(`${name}-more`, extend, {}, `Show more (${count(things.length - shown)} left)`);
    rows.push(html("li", { class: "more" }, more));
  }
  find(`#${name} small`).textContent = note;
  find(`#${name} > ul`).replaceChildren(...(rows.length ? rows : [html("li", { class: "more" }, "Nothing here")]));
}

function entryLink(id, entry, label = entry.title) {
  const link = html("a", { id, href: address({ entry: entry.id }) }, label);
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openEntry(entry.id, link);
  };
  return link;
}

// Cuts a long text short, with a button for the rest.
function folding(name, element) {
  const isWhole = Boolean(unfolded[name]), id = `${name}-fold`;
  element.classList.toggle("cut", !isWhole);
  const flip = () => {
    unfold(name, !isWhole, id);
    if (isWhole) document.getElementById(id).scrollIntoView({ block: "nearest" });
  };
  return [element, button(id, flip, { class: "fold", "aria-expanded": isWhole }, isWhole ? "Show less" : "Show all")];
}

function whenTold(entry) {
  const { briefed, loaded, host, has_hooks } = reader();
  const first = briefed.has(entry.id) ? "at session start" : loaded.has(entry.id) && `by ${host} itself`;
  const moments = first ? [first] : [];
  if (entry.recalled && has_hooks) {
    moments.push(...(entry.moments ?? []).map((moment) => rich(moment)));
    if (!first) moments.push("when a prompt bears on it");
  }
  if (!moments.length) return ["only if the agent searches for it"];
  const whom = entry.agent && `to the subagent ${entry.agent} only: `;
  return [whom, moments.map((moment, at) => [at && "; ", moment])];
}

function commandButton(id, command) {
  const code = html("code", {}, command), state = html("span", { role: "status" }, "Copy");
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(command);
      state.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
      state.textContent = "Selected";
    }
  };
  return button(id, copy, { class: "command" }, code, " ", state);
}

function entryRow(entry, within) {
  const name = `${within}-${entry.number}`;
  const remark = (label, ...words) => html("div", { class: "remark" }, html("b", {}, `${label}:`), " ", words);
  const text = html("div", { class: entry.is_wrapped ? "text" : "text lines", dir: "auto" }, rich(entry.body));
  const facts = [
    entry.category, entry.scope !== "project" && entry.scope, entry.source && "adopted",
    ...(entry.tags ?? []).map((tag) => `#${tag}`), entry.valid_from,
    entry.ended ? `ended ${entry.ended}` : entry.valid_until && `until ${entry.valid_until}`,
  ];
  return html("li", { class: isInForce(entry) ? "entry" : "entry over" },
    entry.heading && html("h3", { dir: "auto" }, entry.heading.replaceAll(" > ", " › ")),
    entry.isLong && within !== "chosen" ? folding(name, text) : text,
    (entry.remarks ?? []).map(([label, words]) => remark(label, rich(words))),
    (entry.links ?? []).map(([label, id], at) => remark(label, entryLink(`${name}-link-${at}`, byId.get(id)))),
    entry.current && isToday() && filled(remark("Told", whenTold(entry)), { class: "remark told" }, []),
    html("p", { class: "facts" },
      entry.marks.map((mark) => html("span", { class: "mark", "data-mark": mark }, mark)),
      html("span", { class: "place" }, entry.place),
      facts.map((fact) => fact && html("span", {}, fact)),
      html("span", {}, entry.id)),
    entry.commands && html("p", { class: "commands" },
      entry.commands.map((command, at) => commandButton(`${name}-command-${at}`, command))));
}
