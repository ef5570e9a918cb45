// Games against bots, played through the server so that it keeps them.
//
// The page's own copy leads, and the server is brought up to date with it. Where the server cannot
// follow, the game goes on as it would with no store.

import { Game, SEATS } from "../board/game.js";
import { QUICK_MS, RefusedError, SLOW_MS } from "../server/http.js";
import { requestFor } from "../setup/opponents.js";
import { messageOf } from "../shell/errors.js";
import { choice, pause } from "../shell/parts.js";
import { causes, live as words } from "../words.js";
import { hasStatus, isFinal } from "./api.js";

/** @import { GameList } from "../games/list.js" */
/** @import { Match } from "../games/match.js" */
/** @import { Table } from "../play/table.js" */
/** @import { Live, LiveGame } from "../types.d.ts" */
/** @import { LiveApi } from "./api.js" */

const RETRY_MS = 1500;

export class KeptGames {
  #api;
  #games;
  #isOn;
  /**
   * The server's latest answer about any of these games.
   * @type {LiveGame | null}
   */
  #last = null;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  constructor(
    /** @type {LiveApi} */ api,
    /** @type {GameList} */ games,
    /** @type {boolean} */ isOn,
  ) {
    this.#api = api;
    this.#games = games;
    this.#isOn = isOn;
  }

  /** Whether the server keeps this game, or will from its first line. */
  includes(/** @type {Match} */ match) {
    if (match.kind !== "bot" || match.live)
      return match.kind === "bot" && Boolean(match.live?.game);
    const isNew = !match.help && !match.game.moves.some(({ seat }) => match.isBot(seat));
    return this.#isOn && isNew && !match.over;
  }

  /** The game's lines as the server has them, with the bot's next turn; or null if it has none. */
  async lines(/** @type {Table} */ table) {
    const { match, changes } = table;
    const isInHand = () => changes === table.changes;
    const playOn = () => {
      this.#set(table.match, { game: null });
      table.carryOn([words.noLongerKept]);
    };
    while (isInHand() && this.includes(match) && (match.isBegun || match.botToMove || match.live)) {
      try {
        const { moves } = await this.#inTurn(() => this.#deliver(match));
        if (isInHand()) table.holdUp();
        return moves;
      } catch (error) {
        if (!match.live || isFinal(error)) {
          this.#set(match, { game: null });
          if (isInHand()) table.holdUp();
          if (isInHand() && !match.over) table.add(words.notKept(messageOf(error)));
        } else if (isInHand()) {
          const unkept = choice(words.playUnkept, playOn);
          if (!table.holdup.length) table.holdUp(words.cannotSave, unkept);
          await pause(RETRY_MS);
        }
      }
    }
    return null;
  }

  /** If the server keeps the game, it records that the player had help at this move. */
  async noteHelp(/** @type {Match} */ match) {
    if (!this.includes(match) || match.isDecided) return;
    try {
      await this.#inTurn(async () => this.#api.act((await this.#deliver(match)).game, "hint"));
    } catch (error) {
      if (match.live && !isFinal(error)) throw error;
      this.#set(match, { game: null });
    }
  }

  /** Closes a deleted game on the server. Returns whether it was open there. */
  leave(/** @type {Match} */ { kind, over, live }) {
    if (kind !== "bot" || over || !live?.game) return false;
    this.#api.act(live.game, "leave").catch(() => {}); // it expires in any case
    return true;
  }

  /** @type {<T>(job: () => Promise<T>) => Promise<T>} */
  #inTurn(job) {
    const done = this.#queue.then(job);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** Brings the server up to date. Every request here is safe to repeat. */
  async #deliver(/** @type {Match} */ match) {
    const { bot, search } = requestFor(String(match.opponent));
    const ms = search ? SLOW_MS : QUICK_MS;
    if (!match.live) {
      const terms = { bot, search, bundle: match.listing.bundle, seat: SEATS[match.seat] };
      const { game } = await this.#api.enter("games", terms, ms);
      this.#set(match, { game, undos: 0 });
    }
    const id = String(match.live?.game);
    let known = this.#last?.game === id ? this.#last : await this.#api.read(id);
    for (let step = nextStep(match, known); step; step = nextStep(match, known)) {
      known = await this.#api.act(id, step.route, step.body, ms).catch(async (error) => {
        const isClosed = hasStatus(error, 409) && (await this.#api.read(id)).over;
        throw isClosed ? new RefusedError(409, causes.closed) : error;
      });
    }
    this.#last = known;
    return known;
  }

  #set(/** @type {Match} */ match, /** @type {Live} */ live) {
    match.live = live;
    const stored = this.#games.find(match.id);
    if (stored) this.#games.put(stored.with({ live }));
  }
}

/** What the server must be told next, if anything. */
function nextStep(/** @type {Match} */ match, /** @type {LiveGame} */ known) {
  const { board, lines } = match.game;
  const undos = match.live?.undos ?? 0;
  const differs = lines.findIndex((line, n) => line !== known.moves[n]);
  const shared = differs < 0 ? lines.length : differs;
  if (!match.live?.game) return null;
  if (known.undos < undos) {
    const { moves } = new Game(board, known.moves);
    const own = moves.findIndex(({ seat }, n) => n >= shared && seat === match.seat);
    return {
      route: "undo",
      body: { move: (own < 0 ? moves.length : own) + 1, undos: known.undos },
    };
  }
  if (differs >= 0)
    return { route: "moves", body: { move: shared + 1, line: lines[shared], undos } };
  return match.resigned !== null && !known.over ? { route: "resign", body: {} } : null;
}
