// The data as a tree, whose branches are made when they are opened.

const ROWS_AT_ONCE = 200;
const PREVIEW_LENGTH = 120;
const ELISION = "…";

const isBranch = (value) => value !== null && typeof value === "object";

/** An entity's id as persist prints it. The top bit marks one that was placed in a level. */
function idOf(bits) {
  const number = BigInt.asUintN(63, BigInt(bits));
  return `${number === BigInt(bits) ? "" : "authored "}#${number}`;
}

/** The dump's entries under the names that people know, as lists of [name, value]. */
function dataOf(dump) {
  const named = (pairs) => Object.assign(pairs, { isNamed: true });
  const rows = ({ about, rows }) => {
    if (about.owners !== "entities") return rows.length === 1 ? rows[0] : rows;
    return named(rows.map((row) => (ELISION in row ? [ELISION, row[ELISION]] : [idOf(row.entity), row.value])));
  };
  const entries = dump.entries.map((entry) => {
    if (ELISION in entry) return [ELISION, entry[ELISION]];
    const { key, tables, contents } = entry;
    const isChunk = key.chunk !== undefined;
    const name = isChunk ? `chunk ${key.comment ?? key.chunk}` : (key.section ?? key);
    if (tables.length === 1 && !contents) return [name, rows(tables[0])];
    const parts = tables.map((table) => [table.about.name ?? "", rows(table)]);
    return [name, named(contents?.entities.length ? [["entities", contents.entities], ...parts] : parts)];
  });
  return named(entries);
}

function childrenOf(value) {
  if (value.isNamed === true && Array.isArray(value)) return value;
  if (!Array.isArray(value)) return Object.entries(value);
  return value.map((item, index) => (item?.[ELISION] ? [ELISION, item[ELISION]] : [`[${index}]`, item]));
}

function preview(value, room = PREVIEW_LENGTH) {
  if (!isBranch(value)) return JSON.stringify(value);
  const isList = Array.isArray(value) && !value.isNamed;
  const parts = [];
  for (const [name, item] of childrenOf(isList ? value.slice(0, room) : value)) {
    parts.push(room <= 0 ? ELISION : (isList ? "" : `${name}: `) + preview(item, room - 8));
    if (room <= 0) break;
    room -= parts.at(-1).length + 2;
  }
  return isList ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
}

function branch(name, value) {
  if (name === ELISION) return element("div", "leaf", `${ELISION} ${value.toLocaleString("en")} more`);
  const line = element(isBranch(value) ? "summary" : "div", isBranch(value) ? "" : "leaf", name);
  line.append(element("span", `value ${typeof value}`, isBranch(value) ? preview(value) : JSON.stringify(value)));
  if (!isBranch(value)) return line;
  const details = element("details");
  details.append(line);
  details.addEventListener("toggle", () => appendRows(details, childrenOf(value)), { once: true });
  return details;
}

function appendRows(parent, rows, start = 0) {
  const end = start + ROWS_AT_ONCE;
  parent.append(...rows.slice(start, end).map(([name, value]) => branch(name, value)));
  if (end >= rows.length) return;
  const more = element("button", "leaf", `Show more of the ${(rows.length - end).toLocaleString("en")} left`);
  more.onclick = () => {
    more.remove();
    appendRows(parent, rows, end);
  };
  parent.append(more);
}

/** The values that match a word themselves, and every other word somewhere on their path. */
function search(data, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const found = [];
  const unvisited = [[data, "", words]];
  while (unvisited.length > 0) {
    const [value, path, missing] = unvisited.pop();
    if (missing.length === 0) {
      found.push([path, value]);
      continue;
    }
    for (const [name, item] of childrenOf(value).toReversed()) {
      const label = name.startsWith("[") ? "" : name;
      const text = (isBranch(item) ? label : `${label} ${item}`).toLowerCase();
      const left = missing.filter((word) => !text.includes(word));
      if (name === ELISION || (left.length > 0 && !isBranch(item))) continue;
      unvisited.push([item, path && label ? `${path} › ${name}` : path + name, left]);
    }
  }
  return found;
}

