// What the page's screens share.

import type { Bot, Review, Size } from "../export/javascript/types.d.ts";

/** A bundle's bots, as `GET /v1/bots` lists them. */
export interface Listing {
  bundle: string;
  /** The ids of all that are served. */
  bundles: string[];
  board: Size;
  /** All the boards that are served, such as `5x5`. A site has only its own. */
  boards?: string[];
  /** Weakest first. */
  bots: readonly Bot[];
  scripted: string[];
}

/** The request for a bot's move. */
export interface Question {
  bot: string;
  lines: string;
  lead: number;
  seed: number;
  bundle: string;
}

/** Where the moves come from: a server, or the browser itself. An error's message is shown. */
export interface Bots {
  /** It is called again after a failure. `progress` is told the bytes so far, and their total. */
  prepare(progress: (loaded: number, total: number) => void): Promise<void>;
  /** The default bundle's bots, or those for a board. */
  list(board?: Size): Promise<Listing>;
  move(question: Question): Promise<number>;
  review(game: { moves: number[]; bundle: string }): Promise<Review>;
  nextLevel(past: { results: [level: number, score: number][]; bundle: string }): Promise<number>;
}

/** The page's address, which holds the game. */
export interface Address {
  readonly href: string;
  /** With its `#`, or empty. Setting it adds nothing to the browser's history. */
  fragment: string;
}

/** One piece of a message to the player. */
export type Part =
  | string
  /** For a screen reader alone. */
  | { kind: "spoken"; text: string }
  /** A link into the glossary. */
  | { kind: "term"; text: string; term: string }
  /** A button that goes on with the game. */
  | { kind: "choice"; text: string; act(): void }
  /** A button that opens the dialog for a new game. */
  | { kind: "new game"; text: string }
  /** An address to send. */
  | { kind: "link"; text: string; copied: boolean };
