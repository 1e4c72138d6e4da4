// The space of a save as nested rectangles. A node is { name, bytes, children }.

const CAPTION_HEIGHT = 20;
const SMALLEST_GROUP = 44;

/** Sections, and within each the fields, nested as their paths are. */
function spaceOf(summary) {
  const node = (name) => ({ name, bytes: 0, children: new Map() });
  const root = node("all");
  for (const section of summary.sections) {
    for (const field of section.fields) {
      let parent = root;
      root.bytes += field.bytes;
      for (const name of [section.name, ...field.path.split(".").filter(Boolean)]) {
        if (!parent.children.has(name)) parent.children.set(name, node(name));
        parent = parent.children.get(name);
        parent.bytes += field.bytes;
      }
    }
  }
  return root;
}

/** Cuts `box` into strips along its shorter side, each as near to squares as it can be. */
function squarify(nodes, total, box) {
  let { x, y, width, height } = box;
  const scale = (width * height) / total;
  const placed = [];
  for (let first = 0; first < nodes.length; ) {
    const side = Math.min(width, height);
    const worst = (area, last) =>
      Math.max((side ** 2 * nodes[first].bytes * scale) / area ** 2, area ** 2 / (side ** 2 * last.bytes * scale));
    let [end, area] = [first + 1, nodes[first].bytes * scale];
    while (end < nodes.length && worst(area + nodes[end].bytes * scale, nodes[end]) <= worst(area, nodes[end - 1])) {
      area += nodes[end++].bytes * scale;
    }
    const [thickness, isColumn] = [area / side, width >= height];
    let along = 0;
    for (const node of nodes.slice(first, end)) {
      const length = (node.bytes * scale) / thickness;
      placed.push([
        node,
        isColumn
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      ]);
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
    first = end;
  }
  return placed;
}

/** Fills `map` with the last node of `trail`. A click on a group calls `zoom` with its trail. */
function drawTreemap(map, trail, zoom) {
  const fill = (trail, box, hue, depth) => {
    const parent = trail.at(-1);
    const children = [...parent.children.values()].filter((node) => node.bytes > 0);
    children.sort((a, b) => b.bytes - a.bytes);
    squarify(children, parent.bytes, box).forEach(([node, { x, y, width, height }], index) => {
      if (!(width >= 1 && height >= 1)) return;
      const [own, ownHue] = [[...trail, node], hue ?? (205 + 137.5 * index) % 360];
      const isGroup = node.children.size > 0;
      const caption = width > 24 && height > 14 ? `${node.name}  ${size(node.bytes)}` : "";
      const tile = element("div", isGroup ? "tile group" : "tile", caption);
      const share = ((100 * node.bytes) / trail[0].bytes).toFixed(1);
      tile.title = printable(`${own.slice(1).map(({ name }) => name).join(".")}: ${size(node.bytes)}, ${share}%`);
      Object.assign(tile.style, {
        left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`,
        background: `hsl(${ownHue} 58% ${Math.min(68 + 9 * depth, 92)}%)`,
      });
      tile.onclick = () => zoom(isGroup ? own : trail);
      map.append(tile);
      if (isGroup && width > SMALLEST_GROUP && height > SMALLEST_GROUP) {
        const inner = { x: x + 3, y: y + CAPTION_HEIGHT, width: width - 6, height: height - CAPTION_HEIGHT - 3 };
        fill(own, inner, ownHue, depth + 1);
      }
    });
  };
  map.replaceChildren();
  fill(trail, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight }, undefined, 0);
}

