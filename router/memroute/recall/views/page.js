// Memories are untrusted, so they only ever become text nodes and attribute values.

const data = JSON.parse(document.getElementById("data").textContent);
const MOST_RELATIONS = 36, DAY = 864e5;
const view = { words: [], category: null, entity: null, ended: false };
const types = new Map(data.entities.map((entity) => [entity.name, entity.type]));
const find = (selector) => document.querySelector(selector);
const isCurrent = (entry) => entry.status === "active" || entry.status === "proposed";
const isOver = (entry) => !isCurrent(entry) && entry.status !== "scheduled";
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const count = (number) => number.toLocaleString("en");

for (const entry of data.entries) {
  const { id, text, heading, category, scope, status, tags, place } = entry;
  entry.words = folded([id, text, heading, category, scope, status, tags, place].join(" "));
}
data.entries.sort((a, b) => (b.valid_from ?? "").localeCompare(a.valid_from ?? ""));

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS(find("svg").namespaceURI, tag), attributes, children);

function toggle(field, value) {
  view[field] = view[field] === value ? null : value;
  draw();
}

// Only a page of rows is built at a time, which keeps typing quick among thousands of entries.
function list(section, entries, size, row, note = count(entries.length)) {
  const rows = find(`${section} ul`);
  find(`${section} small`).textContent = note;
  rows.replaceChildren(...(entries.length ? [] : [html("li", { class: "more" }, "Nothing here")]));
  const extend = (from, to) => {
    rows.append(...entries.slice(from, to).map(row));
    if (to >= entries.length) return;
    const button = html("button", {}, `Show more (${count(entries.length - to)} left)`);
    const more = html("li", { class: "more" }, button);
    button.onclick = () => {
      more.remove();
      extend(to, to + 200);
    };
    rows.append(more);
  };
  extend(0, size);
}

function entryRow(entry) {
  const marks = [
    entry.status !== "active" && entry.status, entry.outcome,
    entry.stale && "stale", entry.recurring && "recurring",
  ];
  const facts = [
    entry.category, entry.heading !== "General" && entry.heading,
    entry.scope !== "project" && entry.scope, entry.valid_from,
    entry.valid_until && `until ${entry.valid_until}`, entry.reason, entry.id,
  ];
  return html("li", { class: isOver(entry) ? "entry over" : "entry" },
    html("p", { class: "text", dir: "auto" }, entry.text),
    html("p", { class: "facts", title: entry.place },
      ...marks.map((mark) => mark && html("span", { class: `mark ${mark}` }, mark)),
      ...facts.map((fact) => fact && html("span", {}, fact))));
}

function drawCategories(entries) {
  const chip = (field, value, title, number) => {
    const button = html("button", { "aria-pressed": view[field] === value }, `${title} ${number}`);
    button.onclick = () => toggle(field, value);
    return button;
  };
  const within = (name) => count(entries.filter((entry) => entry.category === name).length);
  find("nav").replaceChildren(
    chip("category", null, "All", count(entries.length)),
    ...data.categories.map(([name, title]) => chip("category", name, title, within(name))),
    ...(view.entity ? [chip("entity", view.entity, view.entity, "×")] : []));
}

function drawTimeline(entries) {
  const dated = entries.filter((entry) => entry.valid_from);
  const today = Date.parse(data.today);
  const start = (entry) => Date.parse(entry.valid_from);
  const end = (entry) => Date.parse(entry.ended ?? entry.valid_until) || (isOver(entry) ? today : null);
  const first = dated.reduce((day, entry) => Math.min(day, start(entry)), today - 7 * DAY);
  const latest = dated.reduce((day, entry) => Math.max(day, start(entry), end(entry)), today);
  // One far-off end date would squeeze all the rest into a corner.
  const last = Math.min(latest + (today - first) / 10, today + Math.max(today - first, 30 * DAY));
  const at = (day) => (100 * (Math.min(day, last) - first)) / (last - first);
  const iso = (day) => html("span", {}, new Date(day).toISOString().slice(0, 10));
  find(".axis").replaceChildren(...(dated.length ? [iso(first), iso(last)] : []));
  find("#timeline").style.setProperty("--today", `${at(today)}%`);
  const undated = entries.length - dated.length;
  const note = `when each memory held; the line is today${undated ? `; ${count(undated)} undated` : ""}`;
  list("#timeline", dated, 20, (entry) => {
    const bar = html("div", { class: "bar" });
    bar.style.left = `${at(start(entry))}%`;
    bar.style.right = `${100 - at(end(entry) ?? last)}%`;
    const title = `${entry.status}: ${entry.valid_from} to ${entry.ended ?? entry.valid_until ?? "no end"}`;
    return html("li", { class: `span ${isOver(entry) ? "over" : entry.status}`, title },
      html("p", {}, entry.text.slice(0, 200)), html("div", { class: "track" }, bar));
  }, note);
}

function drawGraph(entries) {
  const ids = new Set(entries.map((entry) => entry.id));
  const pairs = new Map(), degrees = new Map();
  for (const { source, relation, target, entry } of data.relations) {
    if (!ids.has(entry)) continue;
    const key = JSON.stringify([source, target]);
    if (!pairs.has(key)) pairs.set(key, { source, target, names: new Set() });
    pairs.get(key).names.add(relation.toLowerCase().replaceAll("_", " "));
    for (const name of [source, target]) degrees.set(name, (degrees.get(name) ?? 0) + 1);
  }
  const weight = (pair) => degrees.get(pair.source) * degrees.get(pair.target);
  const edges = [...pairs.values()].sort((a, b) => weight(b) - weight(a)).slice(0, MOST_RELATIONS);
  const nodes = new Map();
  const node = (name) => nodes.get(name) ?? nodes.set(name, measured(name)).get(name);
  for (const edge of edges) Object.assign(edge, { from: node(edge.source), to: node(edge.target) });
  const { width, height } = layOut([...nodes.values()], edges);
  const arrow = svg("marker",
    { id: "arrow", markerWidth: 8, markerHeight: 6, refX: 8, refY: 3, orient: "auto" },
    svg("path", { d: "M0 0L8 3L0 6z" }));
  const [lines, labels] = [0, 1].map((layer) => edges.map((edge) => edgeShapes(edge)[layer]));
  filled(find("svg"), { viewBox: `-3 0 ${width + 6} ${height + 1}` }, [])
    .replaceChildren(arrow, ...lines, ...labels, ...[...nodes.values()].map(nodeShape));
  find("#graph small").textContent =
    !edges.length ? "no relations"
    : edges.length < pairs.size ? `the best connected ${edges.length} of ${count(pairs.size)}; filter for others`
    : "choose an entity to see what relates to it";
}

const ruler = document.createElement("canvas").getContext("2d");
const clipped = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

function measured(name) {
  ruler.font = `13px ${getComputedStyle(document.body).fontFamily}`;
  const label = clipped(name, 26);
  return { name, label, width: ruler.measureText(label).width + 22 };
}

function nodeShape({ name, label, x, y, width }) {
  const shape = svg("g",
    { class: `node ${types.get(name)}`, role: "button", tabindex: 0, "aria-pressed": view.entity === name },
    svg("title", {}, `${name} (${types.get(name)})`),
    svg("rect", { x: x - width / 2, y: y - NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx: 7 }),
    svg("text", { x, y }, label));
  shape.onclick = () => toggle("entity", name);
  shape.onkeydown = (event) => event.key === "Enter" && shape.onclick();
  return shape;
}

// The line and its label apart, so that no line is drawn across a label.
function edgeShapes({ from, to, names }) {
  const way = Math.sign(to.x - from.x);
  const x1 = from.x + (way * from.width) / 2, x2 = to.x - (way * to.width) / 2, middle = (x1 + x2) / 2;
  // An arrow that skips a column, or runs back, bends away from what lies on the straight line.
  const bend = to.column - from.column === 1 ? 0 : ROW * 0.7;
  const label = [...names].join(", ");
  return [
    svg("path", {
      class: names.has("chose over") ? "edge lost" : "edge",
      d: `M${x1} ${from.y}C${middle} ${from.y + bend} ${middle} ${to.y + bend} ${x2} ${to.y}`,
      "marker-end": "url(#arrow)",
    }),
    svg("text", { class: "label", x: middle, y: (from.y + to.y) / 2 + bend * 0.75 },
      svg("title", {}, `${from.name} ${label} ${to.name}`), clipped(label, 18)),
  ];
}

function draw() {
  const touches = (relation) => relation.source === view.entity || relation.target === view.entity;
  const related = view.entity && new Set(data.relations.filter(touches).map((r) => r.entry));
  const matching = data.entries.filter((entry) =>
    (!related || related.has(entry.id)) && view.words.every((word) => entry.words.includes(word)));
  const chosen = matching.filter((entry) => !view.category || entry.category === view.category);
  const isListed = (entry) => view.ended || isCurrent(entry);
  const isOpen = (entry) => entry.work && isCurrent(entry);
  drawCategories(matching.filter(isListed));
  list("#work", chosen.filter(isOpen), 10, entryRow);
  list("#entries", chosen.filter((entry) => isListed(entry) && !isOpen(entry)), 50, entryRow);
  drawGraph(chosen);
  drawTimeline(chosen);
}

find("#filter").oninput = (event) => {
  view.words = folded(event.target.value).split(/\s+/).filter(Boolean);
  draw();
};
find("#ended").onchange = (event) => {
  view.ended = event.target.checked;
  draw();
};
draw();
