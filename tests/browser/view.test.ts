// The viewer, as a static site and as `scrim view`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, describe, test } from "node:test";

import { unzipSync, zipSync } from "fflate";
import { PNG } from "pngjs";

import { withinBudget } from "../../web/view/budget.js";
import { cleanUp, Server, usda } from "../serve/support.js";
import { launch } from "./chromium.js";
import { FIXTURES, Host, listFiles } from "./host.js";
import { eventually, Tab } from "./tab.js";

const HOUSE = `${FIXTURES}/house`;
const [browser, host] = await Promise.all([launch(), Host.start()]);
host.addFolder("/site/", "build/view");
const tab = await Tab.open(browser, `${host.origin}/site/index.html`);
const { page } = tab;

describe("the viewer", () => {
  after(async () => {
    host.stop();
    await Promise.all([browser.close(), cleanUp()]);
    assert.deepEqual(tab.faults, []);
  });

  test("opens a dropped zip, picks a prim, says where a value comes from and switches a variant", async () => {
    const files = listFiles(HOUSE).map(
      (name) => [`house/${name}`, readFileSync(`${HOUSE}/${name}`)] as const,
    );
    const red = PNG.sync.write(
      Object.assign(new PNG({ width: 1, height: 1 }), { data: Buffer.of(255, 0, 0, 255) }),
    );
    await tab.drop({
      "house.zip": zipSync({ ...Object.fromEntries(files), "house/paint/red, green.png": red }),
    });
    await tab.find("r");
    await tab.pick("g");
    await page.locator("[aria-selected=true][title='/House/Door']").waitFor();
    await page.locator("summary", { hasText: "primvars:displayColor" }).click();
    assert.match(
      await page.innerText("details[open]"),
      /door\.usda:16.*wins.*\{paint=green\}.*by reference › variant/s,
    );
    await page.getByLabel("paint").selectOption("yellow");
    await page.locator(".value", { hasText: "[(1, 1, 0)]" }).waitFor();
    await page.locator("canvas").press("Escape");
    await page.getByText("Click something").waitFor();
    await tab.find("rg");
  });

  test("downloads the stage as it now is", async () => {
    const download = async (format: string) => {
      await tab.button("Download as USDZ or GLB").click();
      const [file] = await Promise.all([page.waitForEvent("download"), tab.button(format).click()]);
      assert.equal(file.suggestedFilename(), `house.${format.toLowerCase()}`);
      return readFileSync(await file.path());
    };
    const [layer, ...images] = Object.values(unzipSync(await download("USDZ")));
    assert.match(new TextDecoder().decode(layer), /displayColor = \[\(1, 1, 0\)\]/);
    assert.equal(images.length, 1);
    assert.equal((await download("GLB")).toString("latin1", 0, 4), "glTF");
  });

  test("keeps what is open when a file is bad, and says what is wrong", async () => {
    await tab.drop({ "bad.usda": "#usda 1.0\ndef {" });
    await page
      .getByRole("alert")
      .getByText(/bad\.usda:2:5/)
      .waitFor();
    await tab.drop({ "bad.zip": "no zip" });
    await page
      .getByRole("alert")
      .getByText(/Cannot unpack bad\.zip/)
      .waitFor();
    await tab.button("Dismiss").click();
    await tab.prim("Door").waitFor();
  });

  test("scrubs and plays, and looks through an authored camera", async () => {
    await tab.drop({
      "part.usda": usda(`def Sphere "Ball" {\n color3f[] primvars:displayColor = [(1, 0, 0)]\n}`),
      "shot.usda": usda(`def "Ball" (references = @part.usda@</Ball>) {
          double radius.timeSamples = {-100: 1, -50: 0.25, 0: 1}
        }
        def Camera "Aside" {
          double3 xformOp:translate = (2, 0, 20)
          uniform token[] xformOpOrder = ["xformOp:translate"]
        }`),
    });
    await tab.prim("Aside").waitFor();
    const width = async () => {
      const { left, right } = (await tab.picture()).extent("r");
      return right - left;
    };
    const whole = await width();
    await page.getByLabel("Time code").fill("-50");
    await eventually(async () => {
      assert.ok(Math.abs((await width()) / whole - 0.25) < 0.05);
    });
    await page.getByLabel("Camera").selectOption("Aside");
    await eventually(async () => {
      assert.ok((await tab.find("r")).x < 0.4);
    });
    await tab.button("Play").click();
    await eventually(async () => {
      assert.notEqual(await page.getByLabel("Time code").inputValue(), "-50");
    });
    await tab.button("Pause").click();
  });

  test("lights the scene by a dome's image, shows it behind, and says if it is missing", async () => {
    // Blue above; below, red from +X, which is the image's left, and green from -X.
    const texel = (i: number) =>
      i < 16 ? [0, 0, 128, 129] : i % 8 < 4 ? [128, 0, 0, 129] : [0, 128, 0, 129];
    const sky = Buffer.concat([
      Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 4 +X 8\n"),
      Buffer.from(Array.from({ length: 32 }, (_, i) => texel(i)).flat()),
    ]);
    const lit = `#usda 1.0\n(upAxis = "Z")
      def DomeLight_1 "Sky" {
        asset inputs:texture:file = @sky.hdr@
      }
      def Sphere "Ball" {
        color3f[] primvars:displayColor = [(1, 1, 1)]
      }
      def Camera "Front" {
        float2 clippingRange = (0.1, 100)
        float focalLength = 10
        double3 xformOp:translate = (0, -4, 0)
        float xformOp:rotateX = 90
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateX"]
      }`;
    await tab.drop({ "lit.usda": lit });
    await tab.prim("Sky").waitFor();
    await tab.button("Use the stage's lights").click();
    await page.getByRole("alert").getByText("/Sky: the image @sky.hdr@ was not found").waitFor();
    await tab.button("Dismiss").click();
    await tab.drop({ "sky.hdr": sky });
    await page.locator('[aria-label="Use the stage\'s lights"][aria-pressed=false]').click();
    await page.getByLabel("Camera").selectOption("Front");
    await eventually(async () => {
      const picture = await tab.picture();
      const { width, height } = picture.image;
      const hueAt = (x: number, y: number) =>
        picture.hue(Math.round(width / 2 + x * height), Math.round(height / 2 - y * height));
      assert.deepEqual([hueAt(0, 0.45), hueAt(0.45, -0.45), hueAt(-0.45, -0.45)], ["b", "r", "g"], "behind");
      assert.deepEqual([hueAt(0, 0.14), hueAt(0.1, -0.1), hueAt(-0.1, -0.1)], ["b", "r", "g"], "on the ball");
    });
  });

  test("lists and searches 100,000 prims in a screenful of rows, by keyboard", async () => {
    await tab.drop({
      "many.usda": usda(Array.from({ length: 100_000 }, (_, i) => `def "P${i}" {\n}`).join("\n")),
    });
    await tab.prim("P0").click();
    await page.keyboard.press("End");
    await page.getByRole("heading", { name: "P99999" }).waitFor();
    await tab.prim("P99999").waitFor();
    assert.ok((await page.getByRole("treeitem").count()) < 40);
    await page.keyboard.press("/");
    await page.keyboard.insertText("p54321");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "P54321" }).waitFor();
    await page.getByLabel("Search prims").clear();
    await tab.prim("P54320").waitFor();
  });

  test("shows names and missing assets as text, at the width of a phone too", async () => {
    await page.setViewportSize({ width: 360, height: 640 });
    await tab.drop({ "<i>a.usda": usda(`def "A" (references = @<b>gone.usda@) {}`) });
    await tab.button("<i>a.usda").waitFor();
    await page.getByText("nothing to draw").waitFor();
    await (await tab.panel("Stage")).getByText("<b>gone.usda", { exact: true }).waitFor();
    assert.equal(await page.locator("i, b").count(), 0);
    assert.equal(await page.evaluate(() => document.body.scrollWidth), 360);
  });

  test("is what `scrim view` serves, with its stage options and no means of editing", async () => {
    const server = await Server.start(
      ["view", `${HOUSE}/house.usda`, "--variant", "/House/Door:paint=yellow", "--no-payloads"],
      { SCRIM_VIEW_PAGE: "build/view" },
    );
    await page.goto(server.url.href);
    await tab.find("rg");
    const { left, right } = (await tab.picture()).extent("g");
    assert.ok(right < left);
    assert.equal(await tab.button("Save").count(), 0);
  });

  test("keeps views within their budgets of pixels", () => {
    assert.deepEqual(
      withinBudget([
        [800, 600],
        [4096, 1024],
      ]),
      [
        [800, 600],
        [2048, 512],
      ],
    );
    assert.deepEqual(withinBudget(Array.from({ length: 8 }, () => [3000, 3000]))[7], [1024, 1024]);
  });
});
