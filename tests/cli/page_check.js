// Uses a page as a person would. `.ci/page` appends this to it, and looks for the verdict.
(async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const starting = (selector, text) => all(selector).find((own) => own.textContent.startsWith(text));
  const pause = () => new Promise((resume) => setTimeout(resume, 300));
  const area = (tile) => tile.getBoundingClientRect().width * tile.getBoundingClientRect().height;
  const failures = [];
  const expect = (holds, claim) => holds || failures.push(claim);
  const find = async (words) => {
    Object.assign(byId("search"), { value: words }).dispatchEvent(new Event("input"));
    await pause();
    return all("#tree > *").map((row) => row.textContent);
  };

  const bytes = (sections) => sections.flatMap((own) => own.fields).reduce((sum, own) => sum + own.bytes, 0);
  const share = bytes(summary.sections.filter((own) => own.name === "dungeon.Floor")) / bytes(summary.sections);
  const floor = starting(".tile", "dungeon.Floor");
  expect(Math.abs(area(floor) / area(byId("treemap")) - share) < 0.01, "a tile's area is its share of the bytes");
  floor.click();
  expect(starting(".tile", "tiles") && !starting(".tile", "rpg."), "a click zooms in");
  starting("#trail button", "all").click();
  expect(starting(".tile", "rpg."), "the trail zooms out");

  starting("#tree summary", "header").click();
  await pause();
  expect(starting("#tree .leaf", "turn")?.textContent === "turn176", "a branch opens");
  expect(`${await find("TURN 176 header")}` === "header › turn176", "a search matches the path and the value");
  expect((await find("no such thing")).length === 0, "a search can find nothing");
  expect((await find("onerror"))[0]?.includes("/script><img"), "markup in a save is shown as text");
  expect(all("img").length === 0, "markup in a save makes no element");

  document.body.textContent = failures.length ? `FAILED: ${failures.join("; ")}` : "The page " + "works.";
})();
