/** Notes, the Blanks view and Word documents, in a trusted folder. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { SHARED, Workbench } from "./workbench";

const WORD = "-a $(b) & c.docx";
const FILLED = "-a $(b) & c-filled.docx";

const code = new Workbench();
const at = (name: string) => join(code.folder, name);
const row = (text: string | RegExp) => code.sees(".panel .monaco-list-row", text);
const told = (text: string | RegExp) => code.sees(".notification-toast", text);
const xmlOf = (name: string) => execFileSync("unzip", ["-p", at(name), "word/document.xml"], { encoding: "utf8" });

async function rightClick(name: string, title: RegExp) {
  const item = code.page.locator(".monaco-menu .action-label", { hasText: title });
  // Just after the start, the menu lacks the items of extensions, and a report that opens closes it.
  await code.until(async () => {
    await code.press("Escape");
    await (await code.sees(".explorer-folders-view .monaco-list-row", name)).click({ button: "right" });
    // The menu ignores a click that comes too soon after it opens.
    return item.hover({ timeout: 3000 }).then(
      () => true,
      () => false,
    );
  });
  await code.press("Enter");
}

async function clear() {
  await code.command("File: Save All Files");
  await code.command("Notifications: Clear All Notifications");
  await code.command("View: Close All Editors");
  await code.misses(".tab", /./);
}

before(async () => {
  code.write("facts.yaml", "city: Leeds\ncompany: Acme Ltd\n");
  code.write("more/people.txt", "speaker: Imogen Hartley\n");
  code.write("broken.docx", "not a zip");
  const paragraphs = ["We hire [Company] from [Start Date].", "&lt;script&gt;alert(1)&lt;/script&gt;"];
  execFileSync(join(SHARED, "make-docx"), [at(WORD), ...paragraphs]);
  code.configure({});
  await code.start(["--disable-workspace-trust"]);
});

after(() => code.stop());

test("a Word document is filled from notes that are asked for, and its report is shown", async () => {
  await rightClick(WORD, /^Fill a Word Document$/);
  await code.pick("Choose notes files");
  await code.pick("facts.yaml");
  await told("filled 1 of 2");
  assert.match(xmlOf(FILLED), /Acme Ltd/);
  assert.doesNotMatch(xmlOf(WORD), /Acme Ltd/);
  const outer = code.page.frameLocator("iframe.webview");
  const report = outer.frameLocator("#active-frame");
  await report.locator("mark.copied[title='facts.yaml:2']").waitFor();
  await report.getByText("<script>alert(1)</script>").waitFor();
  assert.doesNotMatch((await outer.locator("#active-frame").getAttribute("sandbox")) ?? "scripts", /scripts/);
  await code.photograph("report");
});

test("an earlier result is replaced only on request", async () => {
  code.write(FILLED, "mine");
  await rightClick(WORD, /Tracked Changes$/);
  await code.button("Keep Both");
  await told("filled-2.docx");
  assert.equal(code.read(FILLED), "mine");
  assert.match(xmlOf(FILLED.replace(".docx", "-2.docx")), /<w:ins /);
  await code.command("Lacuna: Fill a Word Document with Tracked Changes");
  await code.pick(/^-a .* c\.docx/);
  await code.button("Replace");
  await code.until(() => code.read(FILLED).startsWith("PK"));
  assert.match(xmlOf(FILLED), /<w:ins /);
  await code.page.locator(".tab", { hasText: "Report:" }).nth(2).waitFor();
  await code.misses(".notification-toast", "filling");
});

test("a damaged Word document is reported", async () => {
  await rightClick("broken.docx", /^Fill a Word Document$/);
  await told("cannot read broken.docx");
  assert.equal(existsSync(at("broken-filled.docx")), false);
});

test("a folder of notes adds to the file, and sources have short names", async () => {
  await clear();
  await code.create("talk.md", "[Speaker] visits [Company].\n");
  await code.command("Lacuna: Choose a Notes Folder");
  await code.page.locator(".quick-input-box input").fill(`${at("more")}/`);
  await code.sees(".quick-input-list .label-name", /^\s*\.\.\s*$/);
  await (await code.sees(".quick-input-widget .monaco-button", "Use as Notes")).click();
  await told("notes from facts.yaml, more");
  await code.sees(".view-line", /Imogen\sHartley.*Acme\sLtd/);
  await code.selectFirstBlank(/2 blanks/);
  await code.press("Control+k", "Control+i");
  const hover = await code.sees(".monaco-hover", "copied from more/people.txt:1");
  assert.equal((await hover.innerText()).split("Speaker").length, 2);
});

test("go to definition opens the source of a blank, and of its fill", async () => {
  await clear();
  await code.create("source.md", "We hire [Company] today.\n");
  await code.selectFirstBlank(/1 blank /);
  await code.sees(".view-line", /Acme/);
  for (const stage of ["blank", "fill"]) {
    await code.press("F12");
    await code.focused("facts.yaml");
    await code.status("Ln 2");
    await code.press("Control+w");
    await code.goTo("source.md");
    if (stage === "blank") {
      await code.status(/1 blank /);
      await code.command("Lacuna: Accept Fill and Advance");
      await code.expectFile("source.md", "We hire Acme Ltd today.\n");
    }
  }
});

test("the Blanks view has each value, source and state, also after filling the document", async () => {
  await clear();
  await code.create("view.md", "[Speaker] visits [Company].\n\nSignature: ________\n\nSigned: ________\n");
  await code.status(/4 blanks/);
  await code.command("Lacuna: Show the Blanks");
  await row(/\[Company\] → Acme Ltd\s*ready · facts.yaml:2/);
  await (await row(/Signature: _+\s*left · it is a line to sign on/)).click();
  await code.status("Ln 3, Col 12 (8 selected)");
  await code.command("Lacuna: Fill the Document");
  await told("Signature: ________, Signed: ________ (it is a line to sign on)");
  await code.command("Notifications: Clear All Notifications");
  await code.sees(".panel", "view.md: 2 filled, 2 left");
  const filled = await row(/\[Speaker\] → Imogen Hartley\s*filled · more\/people.txt:1/);
  await filled.hover();
  await filled.getByLabel("Go to the Source").click();
  await code.focused("people.txt");
  await row("Signed:");
  await code.photograph("blanks");
});

test("words selected in the notes go to the current blank and its copies", async () => {
  await clear();
  await code.create("put.md", "Meet in [Room Number].\n\nShow [Badge Number] here.\n\nKeep [Badge Number].\n");
  await code.selectFirstBlank(/3 blanks/);
  await code.press("Alt+n");
  await code.status("Ln 3");
  await code.create("jotted.log", "zz\nB-7741\nAttic\n");
  for (const [selected, shown] of [
    ["6 selected", /\[Badge Number\] → B-7741\s*filled · .*jotted.log:2/],
    ["5 selected", /\[Room Number\] → Attic\s*filled · .*jotted.log:3/],
  ] as const) {
    await code.press("ArrowDown", "Home", "Shift+End");
    await code.status(selected);
    await code.command("Lacuna: Put the Selection in the Current Blank");
    await row(shown);
    await code.focused("jotted.log");
  }
  await code.goTo("put.md");
  await code.expectFile("put.md", "Meet in Attic.\n\nShow B-7741 here.\n\nKeep B-7741.\n");
});

test("unsaved notes count, in YAML too, until they are dropped", async () => {
  await clear();
  await code.create("unsaved.md", "[Speaker] visits [City].\n\nThank you very ___.\n");
  await code.sees(".view-lines", /Hartley.*Leeds.*much/);
  for (const name of ["more/people.txt", "facts.yaml"]) {
    await code.goTo(name);
    await code.press("Control+Home", "End");
    await code.page.keyboard.insertText(" North");
  }
  await code.goTo("unsaved.md");
  await code.selectFirstBlank(/3 blanks/);
  await code.press("Tab", "Tab");
  await code.expectFile("unsaved.md", "Imogen Hartley North visits Leeds North.\n\nThank you very ___.\n");
  await code.goTo("facts.yaml");
  await code.command("View: Revert and Close Editor");
  await code.focused("unsaved.md");
  await code.create("dropped.md", "We visit [City].\n");
  await code.sees(".view-line", /\[City\]\s*Leeds\s*\.$/);
});

test("a renamed notes file is given as the reason, and can be dropped", async () => {
  await clear();
  await code.create("renamed.md", "We hire [Company] with [Speaker].\n");
  await code.sees(".view-line", /Acme/);
  renameSync(at("facts.yaml"), at("other.yaml"));
  await code.command("Lacuna: Fill the Document");
  await told(/Still needed: \[Company\].*cannot read .*facts.yaml/);
  await code.command("Lacuna: Stop Using Notes");
  await code.pick("facts.yaml");
  await told("using notes from more");
  await code.sees(".view-line", /Imogen/);
});
