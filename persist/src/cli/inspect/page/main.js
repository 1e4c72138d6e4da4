// Text from the save reaches the page only as `textContent` or `title`.

function printable(text) {
  const escape = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, escape);
}

function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: printable(text) });
}

function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}

const byId = (id) => document.getElementById(id);
const summary = JSON.parse(byId("summary").textContent);
const data = dataOf(JSON.parse(byId("data").textContent));
const isCut = byId("data").textContent.includes(`{"${ELISION}": `);

function showFacts() {
  const { file, bytes, game, entities, chunks, damage } = summary;
  const counts = [`entities: ${entities.toLocaleString("en")}`, `chunks: ${chunks.length.toLocaleString("en")}`];
  const facts = game ? [game.id, `save version ${game.save_version}`, game.build, ...counts] : [];
  document.title = byId("file").textContent = printable(file);
  byId("facts").textContent = printable([size(bytes), ...facts].filter(Boolean).join("  ·  "));
  for (const { entry, path, cause } of damage) {
    byId("damage").append(element("li", "", [entry, path, cause].filter(Boolean).join(": ")));
  }
}

function zoom(trail) {
  const crumb = (node, index) =>
    Object.assign(element("button", "", node.name), { onclick: () => zoom(trail.slice(0, index + 1)) });
  byId("trail").replaceChildren(...trail.map(crumb));
  window.onresize = () => drawTreemap(byId("treemap"), trail, zoom);
  window.onresize();
}

function showData() {
  const query = byId("search").value.trim();
  const rows = query ? search(data, query) : data;
  byId("tree").replaceChildren();
  appendRows(byId("tree"), rows);
  if (rows.length === 1) byId("tree").firstChild.open = true;
  const notes = [
    query && `Matches: ${rows.length.toLocaleString("en")}.`,
    isCut && "Long lists are cut here; persist dump prints them whole.",
  ];
  byId("note").textContent = notes.filter(Boolean).join(" ");
}

let typing;
byId("search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(showData, 150);
};
showFacts();
zoom([spaceOf(summary)]);
showData();
