"use strict";
// The page's data, and the making of elements. Memories are untrusted, so they only ever become
// text nodes and attribute values.

const find = (selector) => document.querySelector(selector);
const data = JSON.parse(find("#data").textContent);
const numbers = new Intl.NumberFormat("en");
const count = (number) => numbers.format(number);
const entryCount = (number) => `${count(number)} ${number === 1 ? "entry" : "entries"}`;
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function grouped(things, keyOf) {
  const groups = new Map(things.map((thing) => [keyOf(thing), []]));
  for (const thing of things) groups.get(keyOf(thing)).push(thing);
  return groups;
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS(find("svg").namespaceURI, tag), attributes, children);

// Each control has an id that is the same at every drawing, by which the focus finds it again.
const button = (id, onclick, attributes, ...children) =>
  Object.assign(html("button", { id, ...attributes }, children), { onclick });

// Builds the nodes that rich_text.py describes. `text` may make more of each string.
function rich(nodes, text = (string) => string) {
  return nodes.map((node) => {
    if (typeof node === "string") return text(node);
    const [tag, start] = node[0].split(" ");
    return html(tag, start ? { start } : {}, rich(node.slice(1), text));
  });
}

const plain = (node) => (typeof node === "string" ? node : node.slice(1).map(plain).join(" "));
