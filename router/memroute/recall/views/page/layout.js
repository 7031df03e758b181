// Places a graph in columns, so that arrows run left to right and no two nodes overlap.

const ROW = 48, GAP = 104, NODE_HEIGHT = 26;

// Nodes have a `width`, and get `x` and `y` for their centres. Returns the size of the whole,
// which is `room` wide unless a group needs more.
function layOut(nodes, edges, room) {
  for (const node of nodes) Object.assign(node, { before: [], after: [] });
  for (const { from, to } of edges) {
    from.after.push(to);
    to.before.push(from);
  }
  const groups = connected(nodes).sort((a, b) => b.length - a.length);
  const placed = groups.map((group) => ({ group, ...placeGroup(group) }));
  const width = Math.max(room, ...placed.map((box) => box.width));
  let left = 0, top = 0, bottom = 0;
  for (const box of placed) {
    if (left && left + box.width > room) [left, top] = [0, bottom];
    for (const node of box.group) {
      node.x += left;
      node.y += top;
    }
    left += box.width + (box.group.length > 1 ? 36 : 12);
    bottom = Math.max(bottom, top + box.height + 8);
  }
  return { width, height: bottom };
}

function connected(nodes) {
  const seen = new Set(), groups = [];
  for (const start of nodes) {
    if (seen.has(start)) continue;
    const group = new Set([start]);
    for (const node of group) {
      seen.add(node);
      for (const next of [...node.after, ...node.before]) group.add(next);
    }
    groups.push([...group]);
  }
  return groups;
}

function placeGroup(group) {
  // A node stands one column after all that point at it. In a cycle, the last arrow runs back.
  const rank = (node) => {
    if (node.column === undefined) {
      node.column = -1;
      node.column = Math.max(-1, ...node.before.map(rank)) + 1;
    }
    return node.column;
  };
  group.forEach(rank);
  for (const node of group.filter((node) => !node.before.length && node.after.length)) {
    node.column = Math.min(...node.after.map((next) => next.column)) - 1;
  }
  const columns = [];
  for (const node of group) (columns[node.column] ??= []).push(node);
  const rows = Math.max(...columns.filter(Boolean).map((column) => column.length));
  let left = 0;
  for (const column of columns.filter(Boolean)) {
    const width = Math.max(...column.map((node) => node.width));
    for (const node of column) {
      const placed = node.before.filter((other) => other.y !== undefined);
      node.wish = placed.reduce((sum, other) => sum + other.y, 0) / (placed.length || 1);
    }
    column.sort((a, b) => a.wish - b.wish).forEach((node, row) => {
      node.x = left + width / 2;
      node.y = ((row + 0.5) * rows * ROW) / column.length;
    });
    left += width + GAP;
  }
  return { width: left - GAP, height: rows * ROW };
}
