// The editor, in tabs of one `scrim serve`. Each test goes on from the one before.
import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { after, describe, test } from "node:test";

import { cleanUp, makeFolder, Server, usda } from "../serve/support.js";
import { launch } from "./chromium.js";
import { Picture } from "./picture.js";
import { eventually, Tab } from "./tab.js";

// In centimetres with Z up, so that a mistake in units or axes shows.
const YARD = `#usda 1.0
(
  upAxis = "Z"
)
def Xform "Yard" {
  def "Crate" (references = @crate.usda@</Crate>) {
    double3 xformOp:translate = (0, 0, 50)
    uniform token[] xformOpOrder = ["xformOp:translate"]
  }
  def Sphere "Post" {
    double radius = 50
    double3 xformOp:translate = (400, 0, 50)
    uniform token[] xformOpOrder = ["xformOp:translate"]
  }
}
`;
const CRATE = usda(
  `def Cube "Crate" {\n double size = 100\n color3f[] primvars:displayColor = [(0, 0, 1)]\n}`,
);
const FALLING = usda(`def Sphere "Ball" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
  color3f[] primvars:displayColor = [(1, 0, 0)]
}`);

const folder = makeFolder();
const environment = { SCRIM_VIEW_PAGE: "build/view", SCRIM_TOKEN: "sameAcrossRestarts" };
const browser = await launch();
let server = await Server.start(["serve", folder], environment);
const tab = await Tab.open(browser, server.url.href);
const { page } = tab;
const onDisk = (name: string) => readFileSync(`${folder}/${name}`, "utf8");

async function dragHandle(axis: string, right: number): Promise<void> {
  await tab.picture();
  const { x, y, width, height } = (await page.locator(`.handle.${axis} .tip`).boundingBox()) ?? assert.fail();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + right, y + height / 2, { steps: 2 });
  await page.mouse.up();
}

async function answer(fields: Record<string, string>): Promise<void> {
  for (const [label, text] of Object.entries(fields))
    await page.getByRole("dialog").getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
  await page.locator("dialog form[aria-busy]").waitFor({ state: "detached" });
}

describe("the editor", () => {
  after(async () => {
    await Promise.all([browser.close(), cleanUp()]);
    assert.deepEqual(tab.faults, []);
  });

  test("takes dropped files, and shows a move and its undoing in a second tab", async () => {
    await page.getByText("no USD file here").waitFor();
    await tab.drop({ "crate.usda": CRATE, "yard.usda": YARD });
    await tab.pick("b");
    await tab.expectField("xformOp:translate x", "0");
    await eventually(() => {
      assert.match(onDisk(".lunco/workspace.json"), /Yard\/Crate/);
    });

    const second = await Tab.open(browser, server.url.href);
    await second.prim("Post").click();
    const before = await second.find("b");
    await dragHandle("x", 60);
    await eventually(async () => {
      assert.ok(Math.abs((await second.find("b")).x - before.x - 60 / 460) < 0.04);
    });
    await tab.expectField("xformOp:translate y", "0");
    await tab.expectField("xformOp:translate z", "50");

    await second.button("Undo").click();
    await tab.expectField("xformOp:translate x", "0");
    await eventually(async () => {
      assert.deepEqual(await second.find("b"), before);
    });
    await second.close();
  });

  test("saves, and after a restart has both the saved edit and the unsaved one", async () => {
    await page.keyboard.press("Control+Shift+Z");
    await eventually(async () => {
      assert.notEqual(await page.getByLabel("xformOp:translate x").inputValue(), "0");
    });
    const moved = await page.getByLabel("xformOp:translate x").inputValue();
    await tab.button("Save").click();
    await page.getByText("Saved yard.usda").waitFor();
    assert.ok(onDisk("yard.usda").includes(`xformOp:translate = (${moved}, 0, 50)`));
    await page.getByLabel("size", { exact: true }).fill("80");
    await page.keyboard.press("Enter");
    await page.getByLabel("Unsaved").waitFor();

    await server.stop("SIGKILL");
    await page.getByText("cannot be reached").waitFor();
    server = await Server.start(["serve", folder, "--port", server.url.port], environment);
    await page.getByText("cannot be reached").waitFor({ state: "hidden" });
    await tab.expectField("size", "80");
    await tab.button("Undo").click();
    await tab.expectField("size", "100");
    await tab.expectField("xformOp:translate x", moved);
  });

  test("adds, renames, reparents and removes on the chosen layer, and restores its views", async () => {
    await page.getByLabel("Layer to edit").selectOption("@runtime@");
    await tab.button("Add a prim").click();
    await answer({ Name: "Flag", Type: "Scope", Parent: "/" });
    await tab.prim("Flag").dragTo(tab.prim("Yard"));
    await page.locator("[aria-selected=true][title='/Yard/Flag']").click();
    await page.keyboard.press("F2");
    await answer({ Name: "Banner" });
    await tab.button("Add a view").click();
    await page.getByLabel("Mode").last().selectOption("text");
    await page.getByLabel("Text of").selectOption("@runtime@");
    const text = page.getByRole("document", { name: "USDA text" }).getByText('def Scope "Banner"');
    await text.waitFor();

    await eventually(() => {
      assert.match(onDisk(".lunco/workspace.json"), /text\\":\\"@runtime@/);
    });
    await page.reload();
    await text.waitFor();
    await tab.prim("Banner").click();
    await page.keyboard.press("Delete");
    await text.waitFor({ state: "hidden" });
    await tab.button("Close this view").last().click();
  });

  test("lets an agent see the view and propose a change, which the user accepts", async () => {
    const agent = await server.connect();
    const { doc, generation } = await agent.call<{ doc: number; generation: number }>("document.open", {
      path: "yard.usda",
    });
    const ops = [
      {
        op: "SetAttribute",
        path: "/Yard/Post",
        name: "primvars:displayColor",
        type_name: "color3f[]",
        value: "[(0, 1, 0)]",
      },
    ];
    await agent.call("proposal.create", {
      doc,
      layer: "@root@",
      scope: "Assembly",
      parent_gen: generation,
      label: "Paint the post",
      ops,
    });
    await (await tab.panel("Review")).getByText("Paint the post").waitFor();
    await tab.button("Accept").click();
    await page.getByText("Nothing to review").waitFor();
    const shot = await agent.call<{ png: string; generation: number }>("viewport.screenshot", {
      frame: "/Yard/Post",
    });
    const picture = new Picture(Buffer.from(shot.png, "base64"));
    assert.equal(shot.generation, generation + 1);
    assert.equal(picture.hue(picture.image.width / 2, picture.image.height / 2), "g");
  });

  test("saves into another folder with its references, and offers that folder the next time", async () => {
    await tab.prim("Post").click();
    await page.keyboard.press("Control+Shift+S");
    await answer({ "Path in the project": "old/copy" });
    await page.getByText("Saved copy.usda").waitFor();
    assert.ok(onDisk("old/copy.usda").includes("references = @../crate.usda@</Crate>"));
    await page.keyboard.press("Control+Shift+S");
    await tab.expectField("Path in the project", "old/copy.usda");
    await tab.button("Cancel").click();
  });

  test("keeps a refused answer to be mended, warns of an unknown type, and shows a new shape's defaults", async () => {
    await tab.button("Add a prim").click();
    await tab.expectField("Parent", "/Yard");
    await answer({ Name: "new ball", Type: "Spehre" });
    await page.getByRole("dialog").getByText("is not a valid prim name").waitFor();
    await answer({ Name: "Odd" });
    const warning = page.getByRole("alert").getByText("Did you mean Sphere?");
    await warning.waitFor();
    await tab.button("Add a prim").click();
    await answer({ Name: "Ball", Type: "Sphere" });
    await tab.panel("Properties");
    await tab.expectField("radius", "1");
    assert.equal(await warning.count(), 0);
    await page.keyboard.press("Control+S");
    await page.getByLabel("Unsaved").waitFor({ state: "hidden" });
  });

  test("says that a file has gone, and offers nothing to load in its place", async () => {
    rmSync(`${folder}/old/copy.usda`);
    await page.getByText("This file is gone from the disk").waitFor();
    assert.equal(await tab.button("Load theirs").count(), 0);
  });

  test("lists the files that a drop would replace, before it writes any", async () => {
    const files = { "new.png": "new", "crate.usda": usda(""), "yard.usda": usda("") };
    await tab.drop(files);
    const question = page.getByRole("dialog", { name: "Replace these files?" });
    await question.waitFor();
    assert.deepEqual(await question.locator("p").allInnerTexts(), ["crate.usda", "yard.usda"]);
    await tab.button("Cancel").click();
    await page.locator("body:not(.busy)").waitFor();
    assert.ok(onDisk("crate.usda") === CRATE && !existsSync(`${folder}/new.png`));
  });

  test("opens a file that another program wrote, simulates it, and plots a port", async () => {
    writeFileSync(`${folder}/falling.usda`, FALLING);
    const listed = (await tab.panel("Files")).getByRole("button", { name: "falling.usda" });
    const opening = page.getByRole("status", { name: "Opening falling.usda" });
    await listed.waitFor();
    server.child.kill("SIGSTOP");
    await listed
      .click()
      .then(() => opening.waitFor())
      .finally(() => server.child.kill("SIGCONT"));
    await tab.prim("Ball").waitFor();
    assert.equal(await opening.count(), 0);
    const resting = await tab.find("r");
    await tab.panel("Run");
    await tab.button("Run the simulation").click();
    await eventually(async () => {
      assert.ok(Number(await page.innerText(".plot b")) > 1.5);
    });
    await tab.button("Pause the simulation").click();
    assert.ok((await tab.picture()).extent("r").top > 0.3);
    await tab.button("Stop and put bodies back").click();
    await eventually(async () => {
      assert.deepEqual(await tab.find("r"), resting);
    });
  });

  test("keeps the focused document's tab in sight when the tabs do not fit", async () => {
    await page.setViewportSize({ width: 280, height: 480 });
    await eventually(async () => {
      const { x, width } = (await tab.button("Close falling.usda").boundingBox()) ?? assert.fail();
      assert.ok(x + width <= 280);
    });
  });
});
