// What the page's screens share.

import type { Analysis, Evaluation, Review, Size } from "../export/javascript/types.d.ts";

export interface ListedBot {
  level: number;
  name: string;
  elo: number;
  /** Its chance of a right move, by skill, if that was measured. */
  skills?: Record<string, number> | null;
}

/** A bundle's bots, as `GET /v1/bots` lists them. */
export interface Listing {
  bundle: string;
  /** The ids of all that are served. */
  bundles: string[];
  board: Size;
  /** All the boards that are served, such as `5x5`. A site has only its own. */
  boards?: string[];
  /** Weakest first. */
  bots: readonly ListedBot[];
  scripted: string[];
  /** Whether its top bot can search. */
  coach?: boolean;
  /** Whether the server has live play, and keeps games. */
  live?: boolean;
}

/** A game as the server's live routes give it; docs/live.md explains the keys. */
export interface LiveGame {
  game: string;
  kind: "bot" | "friend" | "stranger";
  board: Size;
  blue: string | null;
  red: string | null;
  levels: (number | null)[];
  moves: number[];
  over: boolean;
  winner: string | null;
  reason: string | null;
  deadline: number | null;
  seconds: number | null;
  rated: boolean;
  undos: number;
  clock: boolean;
  present: string[];
  rematch: string | null;
  rematch_by: string | null;
  rematch_of: string | null;
  version: number;
  invitation?: string | null;
}

/** What a match has to do with a game on the server. */
export interface Live {
  /** Its id there. A game against a bot that has none is not kept. */
  game: string | null;
  /** Against a bot: how often the player has taken a line back. */
  undos?: number;
  /**
   * Between people, as all that follow. The page is `asking` until it has heard of the game, which
   * is `waiting` while a seat is free, even if it has ended so.
   */
  stage?: "asking" | "waiting" | "playing";
  isStranger?: boolean;
  invitation?: string;
  /** The game of which this is the rematch. */
  after?: string;
  /** Why the server has ended it, or `refused` if it gave no game; and the seat that won. */
  reason?: string | null;
  winner?: number | null;
  /** The opponent's, once the game counts towards the player's. */
  level?: number | null;
}

export interface Situation {
  lines: string;
  lead: number;
}

/** The request for a bot's move. */
export interface Question extends Situation {
  bot: string;
  seed: number;
  bundle: string;
  search?: number;
}

/** Where the moves come from: a server, or the browser itself. An error's message is shown. */
export interface Bots {
  /** The default bundle's bots, or those for a board. */
  list(board?: Size): Promise<Listing>;
  /** Says that this bot will be asked soon. */
  expect(bot: string, board: Size): void;
  move(question: Question): Promise<number>;
  /** These three ask today's bundle for the board. */
  review(board: Size, moves: number[]): Promise<Review>;
  evaluate(board: Size, position: Situation): Promise<Evaluation>;
  analyze(board: Size, position: Situation): Promise<Analysis>;
}

/** The browser's address bar. */
export interface Address {
  /** With its `#`, or empty. */
  readonly fragment: string;
  /** Whether the page wrote it, so that it came by a reload or by Back, and not as a link. */
  readonly isOwn: boolean;
  /** With `isNew`, Back leads to the address before. */
  write(fragment: string, isNew: boolean): void;
  /** The whole address, with this fragment. */
  link(fragment: string): string;
}

/** What the shell shows under a tab. */
export interface Screen {
  /** `fragment` is null if the player chose the tab, and so wants it as they left it. */
  enter(fragment: string | null, isOwn: boolean): void;
}

/** Tells the shell of a screen's address. */
export type Place = (fragment: string, isNew?: boolean) => void;

/** One piece of a message to the player. */
export type Part =
  | string
  /** For a screen reader alone. */
  | { kind: "spoken"; text: string }
  /** The sentence that matters most, on a line of its own. */
  | { kind: "lead"; text: string }
  /** A button. */
  | { kind: "choice"; text: string; act(): unknown }
  /** A text to copy, such as an address. */
  | { kind: "link"; text: string; copied: boolean; label?: string };

/** What a free line is worth, as it is shown on the board. */
export interface Label {
  /** Empty for a line whose value is only spoken. */
  text: string;
  spoken: string;
  kind: string;
}
