/** The server's additions to LSP, as docs/protocol.md describes them. */

import {
  Location,
  NotificationType,
  Range,
  RequestType,
  TextDocumentIdentifier,
  TextEdit,
} from "vscode-languageclient/node";

export interface RangeParams {
  textDocument: TextDocumentIdentifier;
  range?: Range;
}

export interface Blank {
  range: Range;
  text: string;
  preview?: string;
}

/** An edit that says what it replaces, so that it can be checked before it is made. */
export interface Edit extends TextEdit {
  oldText: string;
}

export type Origin = "copied" | "derived" | "evaluated" | "chosen" | "drafted" | "typed" | "written" | "guess";

export interface Fill {
  text: string;
  detail: string;
  origin: Origin;
  sure: boolean;
  /** For this blank, then for each blank that shares its value. */
  edits: Edit[];
}

export interface Fills {
  version: number;
  range: Range;
  text: string;
  fills: Fill[];
}

export interface Left {
  /** Where the blank is once the edits are made. */
  range: Range;
  text: string;
  reason: string;
}

export interface Outcome {
  version: number;
  edits: Edit[];
  left: Left[];
  summary: string;
}

export interface PutParams extends RangeParams {
  value: string;
  source?: Location;
}

/** A blank, or a fresh fill. */
export interface Reviewed {
  range: Range;
  text: string;
  state: "filled" | "ready" | "offered" | "left";
  value: string | null;
  origin: Origin | null;
  source: string | null;
  locations: Location[];
  reason: string | null;
}

export interface Status {
  /** `idle` and `stopped` are the extension's own. */
  state: "idle" | "stopped" | "asking" | "downloading" | "loading" | "ready" | "unavailable";
  model?: string;
  device?: string;
  message?: string;
}

export const blanksRequest = new RequestType<RangeParams, { version: number; blanks: Blank[] } | null, void>(
  "lacuna/blanks",
);
export const fillsRequest = new RequestType<RangeParams, Fills | null, void>("lacuna/fills");
export const fillRequest = new RequestType<RangeParams, Outcome, void>("lacuna/fill");
export const putRequest = new RequestType<PutParams, { version: number; edits: Edit[] }, void>("lacuna/put");
export const reviewRequest = new RequestType<RangeParams, { version: number; items: Reviewed[] }, void>(
  "lacuna/review",
);
export const notesNotification = new NotificationType<{ uri: string; text: string | null }>("lacuna/notes");
export const statusNotification = new NotificationType<Status>("lacuna/status");
export const refreshNotification = new NotificationType<{ uri: string }>("lacuna/refresh");
