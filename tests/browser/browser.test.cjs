// Run by .ci/browser, once for a debug build and once for a release build.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { mkdtempSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { openTab, setQuota } = require("./harness.cjs");

const QUOTA = 1_000_000;
const SMALL = 1_000;
const TOO_LARGE = 2 * QUOTA;

// The demo, as a player uses it.

async function shown(page) {
  await page.waitForSelector("fieldset:enabled");
  return (await page.textContent("#problem")) || (await page.textContent("#hero"));
}

async function step(page) {
  await page.click("#step");
  return shown(page);
}

test("the demo saves, and continues after a reload", async (t) => {
  const page = await openTab(t, "/");
  assert.equal(await shown(page), "step 0, health 20/20, gold 0");
  await step(page);
  await step(page);
  await page.reload();
  assert.equal(await shown(page), "step 2, health 18/20, gold 6");
  assert.equal(await step(page), "step 3, health 17/20, gold 9");
});

test("a native save continues in the browser, and the reverse", async (t) => {
  const folder = mkdtempSync(path.join(tmpdir(), "persist-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = path.join(folder, "walk.sav");
  const stepNatively = () => execFileSync(process.env.WALK, [file], { encoding: "utf8" }).trim();

  stepNatively();
  stepNatively();
  const page = await openTab(t, "/");
  await shown(page);
  await page.setInputFiles("#import", file);
  assert.equal(await shown(page), "step 2, health 18/20, gold 6");
  await step(page);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#export")]);
  await download.saveAs(file);
  assert.equal(stepNatively(), "step 4, health 20/20, gold 12");
});

test("the demo turns down a file that is not a save, and keeps its game", async (t) => {
  const page = await openTab(t, "/");
  await step(page);
  await page.setInputFiles("#import", __filename);
  assert.match(await shown(page), /not a save/);
  await page.reload();
  assert.equal(await shown(page), "step 1, health 19/20, gold 3");
});

// The library, through the crate in this folder.

async function loadModule(page) {
  await page.evaluate(async () => {
    globalThis.rust = await import("/browser_tests.js");
    await rust.default();
    globalThis.store = await rust.Store.connect();
  });
}

async function openStore(t, { quota, beside } = {}) {
  const page = await openTab(t, "/blank", beside?.page);
  if (quota) await setQuota(page, quota);
  await loadModule(page);
  // Makes the calls, each `[method, ...arguments]`, with no pause between them.
  const call = (...calls) =>
    page.evaluate(async (calls) => {
      const result = await calls.map(([method, ...rest]) => store[method](...rest)).at(-1);
      return ArrayBuffer.isView(result) ? [...result] : result;
    }, calls);
  const commit = (...calls) => call(...calls, ["settled"]);
  const reload = () => page.reload().then(() => loadModule(page));
  // What this tab shows must also be what the database holds.
  async function expect(method, expected) {
    assert.deepEqual(await call([method]), expected);
    await reload();
    assert.deepEqual(await call([method]), expected);
  }
  return { page, call, commit, reload, expect };
}

for (const check of [
  "the_back_end_conforms",
  "a_usize_beyond_32_bits_is_an_error",
  "a_large_value_needs_no_threads",
  "a_value_as_deep_as_the_limit_fits_the_stack",
  "chunks_and_background_work_need_no_threads_or_files",
  "a_path_is_an_error_that_names_the_fix",
]) {
  test(check.replaceAll("_", " "), async (t) => {
    const { page } = await openStore(t);
    await page.evaluate((check) => rust[check](), check);
  });
}

test("every component of another crate is enrolled", async (t) => {
  const { page } = await openStore(t);
  const types = ["Backpack", "Health", "Monster", "Position", "StoryFlags", "Target"];
  const sections = await page.evaluate(() => rust.enrolled_sections());
  assert.deepEqual(sections, types.map((type) => `rpg.${type}`));
});

test("writes, replacements and deletions outlast a reload", async (t) => {
  const { commit, expect } = await openStore(t);
  await commit(["save", "a", 1, SMALL], ["save", "b", 2, SMALL], ["save", "日本", 3, 500_000]);
  await commit(["save", "a", 4, SMALL], ["delete", "b"]);
  await expect("contents", ["a=4", "日本=3"]);
});

test("a full quota is reported, and undoes the changes made with it", async (t) => {
  const { commit, expect } = await openStore(t, { quota: QUOTA });
  await commit(["save", "a", 1, SMALL], ["save", "b", 2, SMALL]);
  await assert.rejects(commit(["delete", "b"], ["save", "a", 3, TOO_LARGE]), /Full: .*quota/);
  await commit(["save", "c", 4, SMALL]);
  await expect("contents", ["a=1", "b=2", "c=4"]);
});

test("a change made while a failing one is under way is undone too", async (t) => {
  const { page, commit, expect } = await openStore(t, { quota: QUOTA });
  await commit(["save", "old", 1, SMALL]);
  const outcomes = await page.evaluate(async (size) => {
    store.save("new", 2, size);
    const first = store.settled();
    // Enough microtasks for the transaction to start; it cannot end before a task has run.
    for (let turn = 0; turn < 100; turn++) await null;
    store.delete("old");
    return (await Promise.allSettled([first, store.settled()])).map(({ status }) => status);
  }, TOO_LARGE);
  assert.deepEqual(outcomes, ["rejected", "rejected"]);
  await expect("contents", ["old=1"]);
});

test("a failure that nobody awaits stops the next save", async (t) => {
  const { page, call, commit, expect } = await openStore(t, { quota: QUOTA });
  await call(["save", "a", 1, TOO_LARGE]);
  await page.waitForFunction(() => store.contents().length === 0);
  await assert.rejects(call(["save", "a", 2, SMALL]), /Full: .*await `settled`/);
  await assert.rejects(commit(), /Full/);
  await commit(["save", "a", 3, SMALL]);
  await expect("contents", ["a=3"]);
});

test("of two tabs that save one file, the later gets a conflict", async (t) => {
  const first = await openStore(t);
  const second = await openStore(t, { beside: first });
  await first.commit(["save", "a", 1, SMALL]);
  await second.commit(["save", "b", 2, SMALL]);
  await assert.rejects(second.commit(["save", "a", 3, SMALL]), /Conflict/);
  assert.deepEqual(await second.call(["contents"]), ["a=1", "b=2"]);
  await second.commit(["save", "a", 4, SMALL]);
  await assert.rejects(first.commit(["delete", "a"]), /Conflict/);
  await first.expect("contents", ["a=4", "b=2"]);
});

test("autosaves rotate, and a full quota leaves them as they were", async (t) => {
  const { call, commit, expect } = await openStore(t, { quota: QUOTA });
  await call(["start_run"]);
  for (const number of [1, 2, 3, 4]) await commit(["autosave", number, SMALL]);
  for (const number of [5, 6, 7, 8]) await assert.rejects(commit(["autosave", number, TOO_LARGE]), /Full/);
  await commit(["autosave", 9, SMALL]);
  await expect("autosaves", [3, 4, 9]);
});

test("a slot is written again after a full quota", async (t) => {
  const { commit, expect } = await openStore(t, { quota: QUOTA });
  await commit(["write_slot", 1, SMALL]);
  await assert.rejects(commit(["write_slot", 2, TOO_LARGE]), /Full/);
  await commit(["write_slot", 3, SMALL]);
  await expect("load_slot", 3);
});

test("a record has the browser's time", async (t) => {
  const { page, call, commit } = await openStore(t);
  const time = Date.UTC(2031, 4, 6);
  await page.clock.setFixedTime(time);
  await commit(["start_run"], ["autosave", 1, SMALL]);
  assert.equal(await call(["latest_save_time"]), time);
});
