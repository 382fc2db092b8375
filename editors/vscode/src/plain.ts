/** Keeps a document's text from being read as markup by VS Code's interface. */

/** Notifications turn `[text](command:…)` into a link, and labels turn `$(name)` into an icon. */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}
