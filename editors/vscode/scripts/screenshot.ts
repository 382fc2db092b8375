/**
 * Takes docs/images/vscode.png from the packaged extension and the default model. The variables
 * CODE_SERVER and CHROMIUM name those programs, as in tests/editors/run.
 */

import { join } from "node:path";
import { Workbench } from "../test/workbench";

const LETTER = `# Offer letter

Dear [Candidate Name],

Thank you very ___ for meeting the team. We offer you the position of
[Job Title] at [Company], starting on [Start Date].

We would be ___ to answer any questions.
`;

async function main(): Promise<void> {
  const code = new Workbench();
  code.write("offer.md", LETTER);
  code.write("notes.txt", "company: Acme Ltd\njob title: Technical Writer\n");
  code.write("lacuna.toml", 'notes = ["notes.txt"]\n');
  code.configure({
    "breadcrumbs.enabled": false,
    "editor.fontSize": 16,
    "editor.hover.above": false,
    "editor.lightbulb.enabled": "off",
    "workbench.activityBar.location": "hidden",
  });
  try {
    await code.start(["--disable-workspace-trust"], { width: 1000, height: 540 });
    await code.open("offer.md");
    await code.command("View: Toggle Primary Side Bar Visibility");
    for (const preview of [/___\s*much/, /Technical\sWriter.*Acme/, /be\s___\s*\w+\s+to\sanswer/]) {
      await code.sees(".view-line", preview);
    }
    await code.press("Alt+p");
    await code.sees(".statusbar-item", "selected");
    await code.command("Notifications: Clear All Notifications");
    await code.command("Show or Focus Hover");
    await code.sees(".monaco-hover", "%");
    await code.page.screenshot({ path: join(__dirname, "../../../docs/images/vscode.png") });
  } finally {
    await code.stop();
  }
}

void main();
