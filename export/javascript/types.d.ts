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
   * @throws {MoveError} If the bot is unknown, the position is impossible or the game is over.
   */
  move(
    bot: string,
    lines: Lines,
    lead?: number | null,
    seed?: number | bigint | null,
  ): Promise<number>;
  /** The chance that the bot draws each line. */
  probabilities(bot: string, lines: Lines, lead?: number | null): Promise<Float32Array>;
}

/** As much of onnxruntime-node or onnxruntime-web as the runtime uses. */
export interface OnnxRuntime {
  InferenceSession: { create(model: Uint8Array, options?: any): Promise<any> };
  Tensor: new (type: "float32", data: Float32Array, dims: readonly number[]) => unknown;
}

export interface Options {
  /** Stands in for Web Crypto, which browsers withhold from pages served over plain HTTP. */
  sha256?: (data: Uint8Array) => ArrayBuffer | Promise<ArrayBuffer>;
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

/** A bundle that is damaged, altered or too new, or that this machine runs wrongly. */
export class BundleError extends Error {}

/** A question with no answer: an unknown bot, a bad position, lead or seed, or a game over. */
export class MoveError extends Error {}
