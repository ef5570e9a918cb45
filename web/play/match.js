// One game and who plays it: a person against a bot, or two people.

import { Board, Game, SEATS } from "./rules.js";

export class Match {
  /**
   * `listing` is the bundle's, which the whole game keeps to. `opponent` is a bot's name, or null
   * for two people, and `seat` is the person's. It `counts` towards the person's level until they
   * take help, and is `matched` if that level chose the opponent.
   */
  constructor({ listing, opponent, seat, seed, lines, board = listing.board, counts, matched }) {
    this.counts = Boolean(counts);
    this.matched = Boolean(matched);
    this.listing = listing;
    this.opponent = opponent;
    this.seat = seat;
    this.seed = seed ?? Math.floor(Math.random() * 2 ** 32);
    this.game = new Game(new Board(board), lines);
  }

  /** What the constructor needs to carry on with this game. */
  toJSON() {
    const { listing, opponent, seat, seed, counts, matched } = this;
    return { listing, opponent, seat, seed, counts, matched, ...this.game.toJSON() };
  }

  /** Whether the listing's bots play on this game's board. A link may bring any board. */
  get isServed() {
    return this.game.board.equals(this.listing.board);
  }

  /** The opponent's place on the dial, or 0 if it has none. */
  get level() {
    const named = this.listing.bots.findIndex((bot) => bot.name === this.opponent) + 1;
    return named || Number(/^Level ([0-9.]+)$/.exec(this.opponent)?.[1] ?? 0);
  }

  isBot(seat) {
    return this.opponent !== null && seat !== this.seat;
  }

  isYou(seat) {
    return this.opponent !== null && seat === this.seat;
  }

  name(seat) {
    return this.isBot(seat) ? this.opponent : this.isYou(seat) ? "You" : SEATS[seat];
  }

  get botToMove() {
    return !this.game.over && this.isBot(this.game.mover);
  }

  get personToMove() {
    return !this.game.over && !this.isBot(this.game.mover);
  }

  /** The index of the last move that a person made, or -1. */
  get lastOwnMove() {
    return this.game.moves.findLastIndex((move) => !this.isBot(move.seat));
  }

  /** Takes back a person's last line, with whatever the bot drew after it, and returns it. */
  undo() {
    const { board, lines } = this.game;
    const kept = this.lastOwnMove;
    this.counts = false;
    this.game = new Game(board, lines.slice(0, kept));
    return lines[kept];
  }

  /** The request for a bot's move in this position. */
  question(bot) {
    return { bot, ...this.game.position, seed: this.seed, bundle: this.listing.bundle };
  }

  /** The game in the arena's record format. */
  record() {
    const { board, over, winner, score, lines } = this.game;
    return {
      format: 1,
      rows: board.rows,
      cols: board.cols,
      blue: this.name(0),
      red: this.name(1),
      people: SEATS.filter((_, seat) => !this.isBot(seat)).map((name) => name.toLowerCase()),
      winner: over ? (SEATS[winner]?.toLowerCase() ?? "draw") : null,
      score,
      opening: 0,
      moves: lines,
      bundle: this.listing.bundle,
      seed: this.seed,
    };
  }
}
