// The graph of what the entries in view state.

const MOST_RELATIONS = 36, MOST_UNRELATED = 18;
const types = new Map(data.entities.map((entity) => [entity.name, entity.type]));
const isApproach = (name) => types.get(name).endsWith("Pattern");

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
  const named = new Set(data.named.filter(([id]) => ids.has(id)).map(([, name]) => name));
  const unrelated = [...named].filter((name) => !degrees.has(name)).sort((a, b) => isApproach(b) - isApproach(a));
  unrelated.slice(0, MOST_UNRELATED).forEach(node);
  const room = find("#drawing").clientWidth - 6;
  const { width, height } = layOut([...nodes.values()], edges, room);
  const arrow = svg("marker",
    { id: "arrow", markerWidth: 8, markerHeight: 6, refX: 8, refY: 3, orient: "auto" },
    svg("path", { d: "M0 0L8 3L0 6z" }));
  const [lines, labels] = [0, 1].map((layer) => edges.map((edge) => edgeShapes(edge)[layer]));
  // A wide graph shrinks a little, and then scrolls, so that its words stay legible.
  filled(find("svg"), { viewBox: `-3 0 ${width + 6} ${height + 1}`, width: Math.max(room + 6, 0.85 * width) }, [])
    .replaceChildren(arrow, ...lines, ...labels, ...[...nodes.values()].map(nodeShape));
  find("#graph small").textContent =
    !nodes.size ? "no entities"
    : nodes.size < named.size || edges.length < pairs.size
      ? `${nodes.size} of ${count(named.size)} entities, ${edges.length} of ${count(pairs.size)} arrows; filter for others`
    : "choose an entity to see what relates to it";
}

const ruler = document.createElement("canvas").getContext("2d");
const clipped = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

function measured(name) {
  ruler.font = `13px ${getComputedStyle(document.body).fontFamily}`;
  const label = clipped(name, 34);
  return { name, label, width: ruler.measureText(label).width + 22 };
}

function nodeShape({ name, label, x, y, width }) {
  const shape = svg("g",
    { id: `entity-${name}`, class: `node ${types.get(name)}`, role: "button", tabindex: 0, "aria-pressed": view.entity === name },
    svg("title", {}, `${name} (${types.get(name)})`),
    svg("rect", { x: x - width / 2, y: y - NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx: 7 }),
    svg("text", { x, y }, label));
  shape.onclick = () => toggle("entity", name);
  shape.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    shape.onclick();
  };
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
