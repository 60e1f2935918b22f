// Our exports, in the speedscope app and in the trace engine of Chrome's DevTools.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, it } from "node:test";
import { analyzeTrace } from "@paulirish/trace_engine/analyze-trace.mjs";
import { draw, FOLDER, ROOT, visit } from "./harness.js";

const KILN = readFileSync(join(ROOT, "tests/data/svg/kiln.perf"));
const SPANS = readFileSync(join(ROOT, "tests/data/measureme/rustc-9.mm_profdata"));
const FOLDED = 'main;zip 2\nmain;"quoted" \\ <b> 3\nmain;zip;größe 5\n';

function sum(pairs) {
  const sums = new Map();
  for (const [key, weight] of pairs) sums.set(key, (sums.get(key) ?? 0) + weight);
  return new Map([...sums].filter(([, weight]) => weight > 0));
}

/** Each stack's weight, as cflame folds it. */
function foldedStacks(input, ...options) {
  const text = readFileSync(join(FOLDER, draw("expected.folded", input, "-q", ...options)), "utf8");
  return sum([...text.matchAll(/^(.*) (\S+)$/gm)].map(([, stack, weight]) => [stack, +weight]));
}

/** Opens a file in speedscope, and returns what the app then saves: its own reading of the file. */
async function openInSpeedscope(test, name) {
  const app = join(ROOT, "node_modules/speedscope/dist/release/index.html");
  const page = await visit(test, relative(FOLDER, app));
  await page.locator("input[type=file]").setInputFiles(join(FOLDER, name));
  await page.getByText("Left Heavy").waitFor();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Export").click(),
  ]);
  const { profiles, shared } = JSON.parse(readFileSync(await download.path(), "utf8"));
  const steps = profiles.flatMap(({ events }) => {
    const stack = [];
    return events.flatMap(({ type, frame, at }, i) => {
      if (type === "O") stack.push(shared.frames[frame].name);
      else stack.pop();
      const weight = (events[i + 1]?.at ?? at) - at;
      return weight ? [[stack.join(";"), weight]] : [];
    });
  });
  return { page, profiles, steps };
}

describe("speedscope", () => {
  it("has a profile for each thread, with our totals", async (test) => {
    const name = draw("kiln.speedscope.json", KILN, "--group-by", "thread");
    const { profiles, steps } = await openInSpeedscope(test, name);
    const expected = foldedStacks(KILN, "--group-by", "thread");
    assert.deepEqual(sum(steps), expected);
    const threads = new Set([...expected.keys()].map((stack) => stack.split(";")[0]));
    assert.equal(profiles.length, threads.size);
    assert.ok(profiles.every(({ unit }) => unit === "nanoseconds"));
  });

  it("keeps the order of the input, and shows names as text", async (test) => {
    const { page, steps } = await openInSpeedscope(test, draw("text.speedscope.json", FOLDED));
    assert.equal(steps.map((step) => `${step.join(" ")}\n`).join(""), FOLDED);
    await page.getByText("Sandwich").click();
    const row = page.getByRole("row").filter({ hasText: '"quoted" \\ <b>' });
    assert.match(await row.textContent(), /^3 \(30%\)3 \(30%\)/);
  });

  it("has the totals of input that has no order", async (test) => {
    const unordered = readFileSync(join(FOLDER, draw("kiln.pb.gz", KILN)));
    const { steps } = await openInSpeedscope(test, draw("tree.speedscope.json", unordered));
    assert.deepEqual(sum(steps), foldedStacks(KILN));
  });

  it("reads our traces, even where a function moves up the stack", async (test) => {
    const sample = (time, ...stack) =>
      `app 7 1.00${time}: 1000000 cpu-clock:\n${stack.map((f) => `\t10 ${f} (/app)\n`).join("")}\n`;
    const text = sample(1, "free", "drop", "main") + sample(2, "free", "main");
    const { steps } = await openInSpeedscope(test, draw("moving.trace.json", text));
    assert.deepEqual(steps, [
      ["app;main;drop;free", 1000],
      ["app;main", 0.125],
      ["app;main;free", 999.875],
    ]);
  });

  it("reads our pprof files", async (test) => {
    const { steps } = await openInSpeedscope(test, draw("text.pb.gz", FOLDED));
    assert.deepEqual(sum(steps), foldedStacks(FOLDED));
  });
});

/** Each stack's self time in microseconds, in the call trees that DevTools builds. */
async function selfTimesInDevTools(name) {
  const { parsedTrace } = await analyzeTrace(join(FOLDER, name));
  const threads = [...parsedTrace.data.Renderer.processes.values()].flatMap((process) => [
    ...process.threads.values(),
  ]);
  const stacksOf = (path) => (node) => [
    [path + node.entry.name, node.selfTime],
    ...node.children.flatMap(stacksOf(`${path}${node.entry.name};`)),
  ];
  assert.ok(threads.every((thread) => thread.name));
  return sum(threads.flatMap((thread) => [...thread.tree.roots].flatMap(stacksOf(""))));
}

describe("DevTools", () => {
  for (const [kind, input, nanosecondsOff] of [
    ["samples", KILN, 1000],
    ["spans", SPANS, 0.1],
  ]) {
    it(`builds our stacks from a trace of ${kind}`, async () => {
      const times = await selfTimesInDevTools(draw(`${kind}.trace.json`, input, "-q"));
      const expected = foldedStacks(input);
      for (const stack of new Set([...times.keys(), ...expected.keys()])) {
        const [theirs, ours] = [(times.get(stack) ?? 0) * 1000, expected.get(stack) ?? 0];
        assert.ok(Math.abs(theirs - ours) < nanosecondsOff, `${stack}: ${theirs}, ${ours}`);
      }
    });
  }

  it("shows weights as microseconds when the input has no times", async () => {
    assert.deepEqual(await selfTimesInDevTools(draw("a.trace.json", FOLDED)), foldedStacks(FOLDED));
  });
});
