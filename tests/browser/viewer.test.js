// The viewer, used with a mouse and a keyboard. The expected figures are model-labelled.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { compare, draw, FOLDER, ROOT, Viewer, visit } from "./harness.js";

// 100,000 in all. `speck` is too narrow to draw until `rare` fills the window.
const STACKS = `main;parse 10000
main;parse;lex 15000
main;parse;lex;Alloc 5000
main;render;walk 10000
main;render;walk;walk;alloc 20000
main;render;paint 39000
main;rare 990
main;rare;speck 10
`;
const KILN = readFileSync(join(ROOT, "tests/data/svg/kiln.perf"));
const graph = draw("graph.svg", STACKS);

const isFull = async (viewer, name) =>
  (await viewer.box(name)).width === (await viewer.box("all")).width;

describe("wherever it is shown, it zooms, searches, goes back and takes keys", () => {
  const embed = (name, markup) => {
    writeFileSync(join(FOLDER, name), `<!DOCTYPE html><meta charset="utf-8">${markup}`);
    return name;
  };
  const inline = readFileSync(join(FOLDER, graph), "utf8").replace(/^.*\n/, "");
  const places = {
    "on its own": (test) => Viewer.open(test, graph),
    "as HTML": (test) => Viewer.open(test, draw("graph.html", STACKS)),
    "in an object": async (test) => {
      const page = await visit(test, embed("object.html", `<object data="${graph}"></object>`));
      return Viewer.in(page.frames()[1]);
    },
    "inside a page": (test) => Viewer.open(test, embed("inline.html", inline)),
  };
  for (const [place, open] of Object.entries(places)) {
    it(place, async (test) => {
      const viewer = await open(test);
      assert.ok((await viewer.box("all")).width > 1100);
      assert.ok(await viewer.box("alloc"));
      await viewer.click("parse");
      assert.deepEqual(await viewer.level(2), ["parse"]);
      await viewer.hover("lex");
      assert.equal(
        await viewer.text("footer .total"),
        "total 20,000 · 20.0% of all · 66.7% of zoom",
      );
      assert.equal(await viewer.text("footer .self"), "self 15,000 · 15.0% of all · 50.0% of zoom");
      await viewer.press("/", "a", "l", "l");
      assert.equal(await viewer.text("output"), "16.7% of zoom matched");
      await viewer.find("#back").click();
      await viewer.expectSubject("all");
      assert.deepEqual(await viewer.level(2), ["parse", "rare", "render"]);
      await viewer.find("#forward").click();
      await viewer.expectSubject("parse");
    });
  }

  it("an object of fluid width is filled, and has room for the graph", async (test) => {
    const markup = `<object data="${graph}" style="width: 60%"></object>`;
    const viewer = await Viewer.in((await visit(test, embed("fluid.html", markup))).frames()[1]);
    assert.ok(Math.abs((await viewer.box("all")).width - 0.6 * 1366) < 60);
    assert.ok(await viewer.box("alloc"));
  });

  it("two graphs in one page keep apart", async (test) => {
    const page = await visit(test, embed("two.html", inline + inline));
    const [first, second] = await Promise.all([0, 1].map((i) => Viewer.in(page.mainFrame(), i)));
    await first.click("parse");
    await first.press("/", "x");
    assert.equal(await first.text("output"), "66.7% of zoom matched");
    assert.equal(await second.text("output"), "");
    assert.deepEqual(await second.level(2), ["parse", "rare", "render"]);
    assert.ok(!page.url().includes("#"));
  });
});

describe("zooming", () => {
  it("reveals narrow frames, and a click on the root undoes it", async (test) => {
    const viewer = await Viewer.open(test, graph);
    assert.deepEqual(await viewer.level(3), ["lex", "paint", "walk"]);
    await viewer.click("rare");
    await viewer.hover("speck");
    assert.equal(await viewer.text("footer .total"), "total 10 · 0.01% of all · 1.0% of zoom");
    await viewer.click("all");
    assert.deepEqual(await viewer.level(3), ["lex", "paint", "walk"]);
    assert.ok(!viewer.page.url().includes("#"));
  });

  it("is kept in the URL and in the browser's history", async (test) => {
    const viewer = await Viewer.open(test, graph);
    await viewer.click("render");
    await viewer.click("paint");
    await viewer.find("input").fill("a+ %41&#|paint");
    await viewer.page.reload();
    await Viewer.in(viewer.frame);
    assert.ok(await isFull(viewer, "paint"));
    assert.equal(await viewer.searchText(), "a+ %41&#|paint");
    await viewer.page.evaluate(() => history.back());
    await viewer.expectSubject("render");
    assert.deepEqual(await viewer.level(3), ["paint", "walk"]);
  });

  it("ignores a URL that was made for another profile", async (test) => {
    const hash = "#zoom=2.2&at=elsewhere&calls=nothing&side=before&icicle=perhaps";
    const viewer = await Viewer.open(test, graph, { hash });
    assert.deepEqual(await viewer.level(2), ["parse", "rare", "render"]);
  });

  it("works from the keyboard", async (test) => {
    const viewer = await Viewer.open(test, graph);
    await viewer.press("ArrowUp", "ArrowUp");
    await viewer.expectSubject("render");
    await viewer.press("ArrowLeft", "ArrowLeft", "Enter");
    assert.ok(await isFull(viewer, "parse"));
    await viewer.press("-");
    await viewer.expectSubject("main");
    await viewer.press("?");
    assert.match(await viewer.find("[role=dialog]:visible").textContent(), /Next match/);
    await viewer.press("Escape");
    assert.ok(await viewer.find("[role=dialog]").isHidden());
    await viewer.press("Escape");
    await viewer.expectSubject("all");
  });
});

describe("searching", () => {
  it("counts each stack once, minds case on request, and ignores figures", async (test) => {
    const viewer = await Viewer.open(test, graph);
    const matched = async (text) => {
      await viewer.find("input").fill(text);
      return viewer.text("output");
    };
    assert.equal(await matched("walk"), "30.0% of all matched");
    assert.equal(await matched("^(lex|alloc)$"), "40.0% of all matched");
    assert.equal(await matched("10"), "No match");
    assert.equal(await matched("("), "No match (as plain text)");
    assert.equal(await matched("all"), "25.0% of all matched");
    assert.deepEqual(await viewer.colourOf("Alloc"), await viewer.colourOf("alloc"));
    await viewer.find("#matchCase").click();
    assert.equal(await viewer.text("output"), "20.0% of all matched");
    assert.notDeepEqual(await viewer.colourOf("Alloc"), await viewer.colourOf("alloc"));
    await viewer.press("Escape");
    assert.equal(await viewer.text("output"), "");
    assert.ok(!viewer.page.url().includes("search"));
  });

  it("visits matches widest first, and zooms to one too narrow to see", async (test) => {
    const viewer = await Viewer.open(test, graph);
    await viewer.find("input").fill("speck|alloc");
    for (const name of ["alloc", "Alloc", "speck"]) {
      await viewer.press("Enter");
      await viewer.expectSubject(name);
    }
    assert.ok((await viewer.box("speck")).width >= 60);
    await viewer.find("#previous").click();
    await viewer.expectSubject("Alloc");
    assert.ok(await viewer.box("Alloc"));
  });
});

describe("other views", () => {
  it("the table counts a recursive function once, sorts and filters", async (test) => {
    const viewer = await Viewer.open(test, graph);
    await viewer.press("t");
    assert.deepEqual((await viewer.rows()).slice(0, 2), ["39.0% 39.0% paint", "20.0% 20.0% alloc"]);
    await viewer.find("th.total button").click();
    const byTotal = await viewer.rows();
    assert.deepEqual(byTotal.slice(0, 2), ["0% 100% main", "0% 69.0% render"]);
    assert.ok(byTotal.includes("10.0% 30.0% walk"));
    await viewer.find("th.total button").click();
    assert.equal((await viewer.rows())[0], "0.01% 0.01% speck");
    await viewer.find("input").fill("^pa");
    assert.deepEqual(await viewer.rows(), ["10.0% 30.0% parse", "39.0% 39.0% paint"]);
    await viewer.find("tbody tr").first().click();
    assert.deepEqual(await viewer.level(1), ["main", "lex"]);
  });

  it("callers and callees merge every place where a function runs", async (test) => {
    const stacks = "a;f;x 10\nb;f;x 20\nb;f;f 5\nb;f 15\nc 50\n";
    const viewer = await Viewer.open(test, draw("calls.svg", stacks));
    await viewer.hover("f");
    await viewer.press("c");
    assert.deepEqual(await viewer.level(1), ["a", "b", "f", "x"]);
    await viewer.hover("f");
    assert.equal(await viewer.text("footer .total"), "total 50 · 50.0% of all · 100% of function");
    await viewer.hover("x");
    assert.equal(await viewer.text("footer .total"), "total 30 · 30.0% of all · 60.0% of function");
    await viewer.click("b");
    assert.deepEqual(await viewer.level(0), ["b", "b"]);
  });

  it("bottom-up, icicle and widest first rearrange the graph", async (test) => {
    const viewer = await Viewer.open(test, graph);
    assert.ok((await viewer.box("all")).y > (await viewer.box("main")).y);
    await viewer.press("i", "w");
    assert.ok((await viewer.box("all")).y < (await viewer.box("main")).y);
    assert.deepEqual(await viewer.level(2), ["render", "parse", "rare"]);
    await viewer.press("b");
    assert.deepEqual(await viewer.level(1), "paint alloc lex parse walk Alloc rare".split(" "));
    await viewer.click("alloc");
    assert.deepEqual(await viewer.level(3), ["walk"]);
    await viewer.find("input").fill("render");
    assert.equal(await viewer.text("output"), "100% of zoom matched");
  });

  it("a profile drawn with --reverse keeps its self times", async (test) => {
    const viewer = await Viewer.open(test, draw("reversed.svg", STACKS, "--reverse"));
    await viewer.hover("paint");
    assert.equal(await viewer.text("footer .self"), "self 39,000 · 39.0% of all");
    await viewer.press("t");
    assert.deepEqual((await viewer.rows()).slice(0, 2), ["39.0% 39.0% paint", "20.0% 20.0% alloc"]);
  });

  it("so does a reversed flame chart", async (test) => {
    const chart = draw("reversed-chart.svg", "m;a 3\nm;b 1\n", "--reverse", "--flamechart");
    const viewer = await Viewer.open(test, chart);
    await viewer.hover("a");
    assert.equal(await viewer.text("footer .self"), "self 3 · 75.0% of all");
    await viewer.hover("m");
    assert.equal(await viewer.find("footer .self").count(), 0);
  });

  it("a flame chart runs from left to right, and keeps its gaps", async (test) => {
    const stacks = "m;z 2\nm;z 1\nm 2\nm;z 1\nm;a 3\nm;z;y 1\n";
    const viewer = await Viewer.open(test, draw("chart.svg", stacks, "--flamechart"));
    const root = await viewer.box("all");
    const tenths = (pixels) => Math.round((10 * pixels) / root.width);
    const spans = (await viewer.boxes())
      .filter((box) => box.depth === 2)
      .map((box) => `${box.name} ${tenths(box.x - root.x)}+${tenths(box.width)}`);
    assert.deepEqual(spans, ["z 0+3", "z 5+1", "a 6+3", "z 9+1"]);
    await viewer.click("z");
    await viewer.find("input").fill("y");
    assert.equal(await viewer.text("output"), "No match");
  });

  it("a differential shows what was removed, and both kinds of change", async (test) => {
    const stacks = "main;gone 20 0\nmain;grew 10 10\nmain;grew;leaf 10 40\nmain;same 30 30\n";
    const viewer = await Viewer.open(test, draw("diff.svg", stacks));
    const redness = async (...place) => {
      const [red, , blue] = await viewer.colourOf(...place);
      return Math.sign(red - blue);
    };
    assert.deepEqual(
      await Promise.all(["gone", "same", "grew"].map((n) => redness(n))),
      [-1, 0, 1],
    );
    assert.deepEqual(await viewer.colourOf("grew", 15), await viewer.colourOf("grew"));
    assert.notDeepEqual(await viewer.colourOf("leaf", 15), await viewer.colourOf("leaf"));
    await viewer.hover("grew");
    assert.equal(await viewer.text("footer .total"), "total 20 → 50 · +150.0%");
    assert.equal(await viewer.text("footer .self"), "self 10 → 10 · same");
    await viewer.press("t");
    assert.deepEqual((await viewer.rows()).slice(0, 2), ["+30 +30 leaf", "-20 -20 gone"]);
    await viewer.find("#after").click();
    assert.deepEqual(await viewer.level(2), ["grew", "same"]);
    await viewer.press("1");
    await viewer.hover("gone");
    assert.equal(await viewer.text("footer .total"), "total 20 · 28.6% of all");
  });

  it("a differential leaves noise uncoloured", async (test) => {
    writeFileSync(join(FOLDER, "old"), "doubles 200\nsteady 200\nwobbles 200\n");
    writeFileSync(join(FOLDER, "new"), "doubles 400\nsteady 200\nwobbles 230\n");
    compare("noise.svg", "--countname=samples", "old", "new");
    const viewer = await Viewer.open(test, "noise.svg");
    assert.deepEqual(await viewer.colourOf("wobbles"), await viewer.colourOf("steady"));
    assert.notDeepEqual(await viewer.colourOf("doubles"), await viewer.colourOf("steady"));
  });
});

describe("what it shows", () => {
  it("a recording has times, sample counts and modules", async (test) => {
    const viewer = await Viewer.open(test, draw("kiln.svg", KILN));
    await viewer.hover("bake");
    assert.equal(await viewer.text(".words .name"), "bake  kiln");
    assert.equal(await viewer.text("footer .total"), "total 5.00 ms · 3 samples · 62.5% of all");
    assert.match(await viewer.text("header"), /cpu-clock.*4 samples.*8.00 ms/);
    assert.match(await viewer.text("ul"), /own code.*inlined.*libraries.*JIT.*kernel/);
  });

  it("--factor scales amounts and not shares", async (test) => {
    const options = ["--factor", "0.0005", "--countname", "MB", "--nametype", "Site:"];
    const viewer = await Viewer.open(test, draw("factor.svg", "a 1.5\nb 4.5\n", ...options));
    await viewer.hover("a");
    assert.equal(await viewer.text(".words .name"), "Site: a");
    assert.equal(await viewer.text("footer .total"), "total 0.00075 MB · 25.0% of all");
  });

  for (const file of ["text.svg", "text.html"]) {
    it(`markup in names and titles stays text in ${file}`, async (test) => {
      const name = `</script>]]><img src=x onerror="throw 1">&'日本`;
      const input = Buffer.concat([Buffer.from(`${name} 5\na\x01`), Buffer.from([0xff, 32, 53])]);
      const viewer = await Viewer.open(test, draw(file, input, "--title", name));
      assert.deepEqual(await viewer.level(1), [name, "a\ufffd\ufffd"]);
      await viewer.press("t");
      await viewer.click(name);
      assert.equal(await viewer.text(".name b"), name);
      assert.equal(await viewer.text("h1"), name);
      assert.equal(await viewer.page.title(), name);
    });
  }

  it("a name can be copied", async (test) => {
    const viewer = await Viewer.open(test, graph, { permissions: ["clipboard-write"] });
    await viewer.click("paint");
    await viewer.find("#copy").click();
    await viewer.find("#copy").getByText("Copied").waitFor();
    await viewer.press("/", "Control+v");
    assert.equal(await viewer.searchText(), "paint");
  });

  it("it follows the system's theme until told otherwise", async (test) => {
    const viewer = await Viewer.open(test, graph, { colorScheme: "dark" });
    const paper = () =>
      viewer.find(".viewer").evaluate((node) => getComputedStyle(node).backgroundColor);
    assert.equal(await paper(), "rgb(24, 24, 27)");
    await viewer.press("d");
    assert.equal(await paper(), "rgb(255, 255, 255)");
  });

  it("the still picture stays without script, or if the data is damaged", async (test) => {
    const damaged = readFileSync(join(FOLDER, graph), "utf8").replace(/(<part>.{40}).{8}/, "$1");
    writeFileSync(join(FOLDER, "damaged.svg"), damaged);
    for (const page of [
      await visit(test, graph, { javaScriptEnabled: false }),
      await visit(test, "damaged.svg", { expectedError: /saved profile is unusable/ }),
    ])
      await page.locator(".still text").getByText("paint").waitFor();
  });
});

describe("large profiles", () => {
  it("one 10,000 frames deep opens at its root, and can be used at its tip", async (test) => {
    const names = Array.from({ length: 10_000 }, (_, depth) => `f${depth + 1}`);
    const viewer = await Viewer.open(test, draw("deep.svg", `${names.join(";")} 1\n`));
    assert.ok(await viewer.box("all"));
    await viewer.find("input").fill("^f10000$");
    await viewer.press("Enter");
    await viewer.click("f9999");
    assert.ok(await viewer.box("f10000"));
    for (const part of ["header", "nav", "footer"]) {
      const { y, height } = await viewer.find(part).boundingBox();
      assert.ok(y >= 0 && y + height <= 650, `${part} is on the screen`);
    }
  });

  it("a tall graph scrolls, and follows the size of the window", async (test) => {
    const names = Array.from({ length: 100 }, (_, depth) => `f${depth + 1}`);
    const viewer = await Viewer.open(test, draw("tall.svg", `${names.join(";")} 1\n`));
    const until = (check) =>
      viewer.frame.waitForFunction(`document.documentElement.cflame.boxes().some(${check})`);
    await viewer.page.setViewportSize({ width: 800, height: 400 });
    await until((box) => box.name === "all" && box.width < 800 && box.y < 400);
    await viewer.hover("f3");
    await viewer.page.mouse.wheel(0, -5000);
    await until((box) => box.name === "f100");
    await viewer.hover("f90");
    await viewer.expectSubject("f90");
  });

  it("one frame among hundreds of thousands can be found", async (test) => {
    const lines = Array.from({ length: 100_000 }, (_, i) => `a${i % 50};b${i % 2001};c${i};d 1\n`);
    const viewer = await Viewer.open(test, draw("wide.svg", lines.join("")));
    await viewer.find("input").fill("^c77777$");
    assert.equal(await viewer.text("output"), "<0.01% of all matched");
    await viewer.press("Enter");
    assert.ok((await viewer.box("c77777")).width >= 60);
  });
});
