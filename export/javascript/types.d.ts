/** A rated bot. `interval` is the rating's 95% interval. */
export interface Bot {
  readonly level: number;
  readonly name: string;
  readonly elo: number;
  readonly interval: readonly [number, number];
  /** The scripted bot that it was chosen to match, or `even` or `strongest`. */
  readonly target?: string;
  /** Whether it passed the ladder's tests. */
  readonly target_met: boolean;
}

/** A position string, or a list with a 1 for each drawn line and a 0 for each free one. */
export type Lines = string | ArrayLike<number | boolean>;

/** A game's moves in order: a text such as `"a1-b1 b1-b2"`, or a list of moves or line numbers. */
export type Moves = string | ArrayLike<string | number>;

/** A board, counted in boxes. A bundle is one too. */
export interface Size {
  readonly rows: number;
  readonly cols: number;
}

export interface Evaluation {
  /** The mover's chance of winning against a strong player, a draw counting half. */
  win: number;
  best: number;
  /** Whether `win` is proved. It is then 0, 0.5 or 1. */
  exact: boolean;
  /** The mover's final margin under perfect play, if that is known. */
  margin: number | null;
}

/** As an `Evaluation`, once the mover has drawn `line`. */
export interface LineValue extends Omit<Evaluation, "best"> {
  line: number;
}

export interface Analysis {
  /** Every free line, best first. */
  lines: LineValue[];
}

export type Slip =
  | "passed over a box"
  | "drew a third side"
  | "opened a longer chain than needed"
  | "took all where a double-deal wins"
  | "took all where a double-deal gains more"
  | "lost the fight for control"
  | "left itself a worse ending";

export interface ReviewedMove {
  /** Its number, from 1. */
  move: number;
  seat: "blue" | "red";
  line: number;
  best: number;
  /** The mover's chances before and after it. */
  before: number;
  after: number;
  slip: Slip | null;
  /** Whether it is proved. Only then are `margin` and `cost` known. */
  exact: boolean;
  /** The mover's final margin under perfect play after it. */
  margin: number | null;
  /** How much more `best` gives. */
  cost: number | null;
  /** For a slip: `best`, and the play that follows it. */
  better: number[] | null;
}

export interface Review {
  moves: ReviewedMove[];
  /** The number of the move that lost the game. */
  turning_point: number | null;
  /** Whether the turning point is proved. */
  certain: boolean;
  /** The number of the first move that is exact. */
  solved_from: number | null;
}

export interface Bundle {
  readonly id: string;
  readonly rows: number;
  readonly cols: number;
  /** Weakest first. */
  readonly bots: readonly Bot[];
  /**
   * The line that a bot draws. After a capture it moves again, so ask again.
   * @param bot A name, or a setting of the dial such as `level4.5`.
   * @param lead The bot's boxes minus its opponent's. It is needed once a box is claimed.
   * @param seed Makes the move repeatable, in every runtime. One seed may serve a whole game.
   * @param search How many positions it may look at first.
   * @throws {MoveError} If the bot is unknown, the position is impossible or the game is over.
   */
  move(
    bot: string,
    lines: Lines,
    lead?: number | null,
    seed?: number | bigint | null,
    search?: number | null,
  ): Promise<number>;
  /** The chance that the bot draws each line. */
  probabilities(
    bot: string,
    lines: Lines,
    lead?: number | null,
    search?: number | null,
  ): Promise<Float32Array>;
  /** Without a coach, `evaluate`, `analyze`, `review` and a search throw a `BundleError`. */
  readonly hasCoach: boolean;
  /** Who wins, and the best line: proved, or else estimated. */
  evaluate(lines: Lines, lead?: number | null): Promise<Evaluation>;
  /** The same for every free line. */
  analyze(lines: Lines, lead?: number | null): Promise<Analysis>;
  /** Goes over a game, finished or not. */
  review(moves: Moves): Promise<Review>;
  /**
   * The setting of the dial at which a person should win about half.
   * @param results Their games, oldest first: the bot's level or name, and their score of 1, 0.5 or 0.
   */
  nextLevel(results: readonly (readonly [level: number | string, score: number])[]): number;
  /** Gives back the models' memory, which garbage collection never does. It then plays no more. */
  release(): Promise<void>;
}

/** As much of onnxruntime-node or onnxruntime-web as the runtime uses. */
export interface OnnxRuntime {
  InferenceSession: { create(model: Uint8Array, options?: object): Promise<unknown> };
  Tensor: new (type: "float32", data: Float32Array, dims: readonly number[]) => unknown;
}

export interface Options {
  /** Stands in for Web Crypto, which browsers withhold from pages served over plain HTTP. */
  sha256?: (data: Uint8Array) => ArrayBuffer | Promise<ArrayBuffer>;
  /** Gives a file of the bundle by its name, in place of the disk or the web. */
  read?: (file: string) => Promise<Uint8Array>;
}

/**
 * Load a bundle, and check its hashes and that this machine plays its golden positions right.
 * @param directory A URL, or in Node a path.
 * @param ort The module onnxruntime-node or onnxruntime-web.
 * @throws {BundleError} If anything is wrong. The message names the file.
 */
export function loadBundle(
  directory: string | URL,
  ort: OnnxRuntime,
  options?: Options,
): Promise<Bundle>;

/** The line that a move such as `a1-b1` names. These functions all throw a `MoveError`. */
export function parseMove(board: Size, text: string): number;
export function parseMoves(board: Size, moves: Moves): number[];
export function formatMove(board: Size, line: number): string;

/**
 * A position string, from a site's own arrays, in which `null` also means free.
 * @param horizontal `[rows + 1][cols]`
 * @param vertical `[rows][cols + 1]`
 */
export function linesFromArrays(
  horizontal: readonly ArrayLike<number | boolean | null>[],
  vertical: readonly ArrayLike<number | boolean | null>[],
): string;

/** Where a line is in those arrays. */
export function placeOf(
  board: Size,
  line: number,
): { horizontal: boolean; row: number; col: number };

/** A bundle that is damaged, altered or too new, or that this machine runs wrongly. */
export class BundleError extends Error {}

/** A question with no answer: an unknown bot, a bad position, lead or seed, or a game over. */
export class MoveError extends Error {}
