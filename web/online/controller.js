// Live play at the table. The rest of the page calls this, and a static site does without it.

import { nameOf } from "../../export/javascript/dial.js";
import { Match } from "../games/match.js";
import { describePlayers } from "../play/words.js";
import { messageOf } from "../shell/errors.js";
import { choice, offerLink } from "../shell/parts.js";
import { KeptGames } from "./kept.js";
import { invitationFragment, matchIn, newsBetween } from "./reading.js";
import { Seat } from "./seat.js";

/** @import { GameList } from "../games/list.js" */
/** @import { Table } from "../play/table.js" */
/** @import { Standings } from "../setup/standing.js" */
/** @import { Address, Bots, Listing, Part } from "../types.d.ts" */
/** @import { LiveApi } from "./api.js" */

/**
 * @typedef {object} Services
 * @property {Bots} bots
 * @property {GameList} games
 * @property {Standings} standings
 * @property {Address} address
 * @property {(text: string) => Promise<boolean>} copy
 * @property {(notice: string) => void} tell Over every tab of the page.
 */

const BOT_AFTER_MS = 15_000;
const CUT_OFF = "The connection is lost. Trying again…";
const REMATCH = "Your opponent wants a rematch.";
const ELSEWHERE = "Someone is waiting for you in a live game, with a clock. Find it under Games.";

export class OnlineController {
  /**
   * A browser allows few connections to a host, so a tab follows one game at a time.
   * @type {Seat | null}
   */
  #seat = null;
  /** @type {Table | null} */
  #table = null;
  #services;
  #listing;

  /** @param {Services & { api: LiveApi }} services @param {Listing} listing */
  constructor(services, listing) {
    this.#services = services;
    this.#listing = listing;
    this.isOn = Boolean(listing.live);
    this.kept = new KeptGames(services.api, services.games, this.isOn);
  }

  /** What the mover has left, in the game in hand; or null if no clock runs. */
  get secondsLeft() {
    const seat = this.#seatInHand;
    if (!seat?.told?.deadline || seat.isCutOff || seat.match.isWaiting) return null;
    const left = seat.told.deadline - (Date.now() + this.#services.api.skew) / 1000;
    return Math.min(Math.max(Math.ceil(left), 0), seat.told.seconds ?? 0);
  }

  /** The game of an invitation, or of a link to watch. */
  matchIn(/** @type {string} */ fragment) {
    const linked = matchIn(fragment, this.#listing);
    const known = linked && this.#services.games.find(linked.id);
    const isInvited = known?.kind === "watch" && linked?.live?.invitation;
    return known && !isInvited ? known : linked;
  }

  /** After each change at the table. One's own unfinished game is still followed from another. */
  attend(/** @type {Table} */ table) {
    this.#table = table;
    const [seat, { match }] = [this.#seatInHand, table];
    const left = this.#seat?.match;
    if (seat) {
      seat.match = match;
      seat.send();
      this.#showLink(seat);
    } else if (match.isRefereed) {
      this.#seat?.close();
      this.#seat = this.#sit(table, match);
    } else if (left && (left.over || left.isAsking || left.kind === "watch")) {
      this.#seat?.close();
    }
  }

  /** The invitation, while a friend is awaited; and otherwise the link to watch. */
  async shareLink(/** @type {Table} */ table) {
    const [{ live, fragment, isAsking }, { address, copy }] = [table.match, this.#services];
    if (isAsking || !live) return table.say("There is no game to link to yet.");
    const link = address.link(live.invitation ? invitationFragment(live) : fragment);
    const parts = await offerLink(link, copy);
    if (table.match.live?.game !== live.game) return;
    if (!live.invitation) return table.say(...parts, "It lets anyone watch.");
    if (table.match.isWaiting) table.say(...parts, ...this.#waysOut(table));
  }

  /** For a game that is taken out of the list. */
  leave(/** @type {Match} */ { live, over, kind, isWaiting }) {
    if (!live?.game || over || !(kind === "bot" || (kind === "live" && isWaiting))) return;
    this.#services.api.post(`games/${live.game}/leave`).catch(() => {}); // it expires in any case
  }

  deletePlayer() {
    return this.#services.api.deletePlayer();
  }

  get #seatInHand() {
    const seat = this.#seat;
    return seat && !seat.isClosed && seat.match.id === this.#table?.match.id ? seat : null;
  }

  #sit(/** @type {Table} */ table, /** @type {Match} */ match) {
    let botAt = Date.now() + BOT_AFTER_MS;
    const host = {
      onGame: (/** @type {Match} */ before, /** @type {string=} */ news) =>
        this.#showGame(table, seat, before, news),
      onLink: () => this.#showLink(seat),
      onRefusal: (/** @type {unknown} */ error) => this.#showRefusal(table, seat, error),
      onWait: () => {
        if (Date.now() < botAt) return;
        botAt = Number.POSITIVE_INFINITY;
        this.#offerBot(table);
      },
    };
    /** @type {Seat} */
    const seat = new Seat(this.#services, host, match);
    if (match.isWaiting && match.kind === "live") table.add(...this.#waysOut(table));
    seat.listen();
    return seat;
  }

  /** @type {(table: Table, seat: Seat, before: Match, news?: string) => void} */
  #showGame(table, { match }, before, news) {
    const { games, standings, tell } = this.#services;
    if (table.match.id !== before.id) {
      if (!before.isAsking && !games.find(match.id)) return; // it was deleted
      games.save(match);
      standings.count(match);
      const hasBegun = before.isWaiting && !match.isWaiting && !match.over;
      if (hasBegun || (match.personToMove && !before.personToMove)) tell(ELSEWHERE);
    } else if (before.isAsking) {
      const isOpen = match.kind === "live" && !match.over;
      const time = isOpen ? [`Each move has ${this.#seat?.told?.seconds} seconds.`] : [];
      const ways = isOpen && match.isWaiting ? this.#waysOut(table) : [];
      table.begin(match, ...(news ? [news] : []), describePlayers(match), ...time, ...ways);
      if (match.live?.invitation) this.shareLink(table);
    } else {
      table.update(match, newsBetween(before, match));
    }
  }

  #showLink(/** @type {Seat} */ seat) {
    const table = this.#table;
    if (!table || seat !== this.#seatInHand) return;
    const { match, told, isCutOff } = seat;
    const offered = match.kind === "live" && told?.rematch;
    if (offered && !this.#services.games.find(offered)) {
      if (table.holdup[0] !== REMATCH) table.holdUp(REMATCH, choice("Accept", table.host.rematch));
    } else if (isCutOff && !match.live?.reason) {
      if (table.holdup[0] !== CUT_OFF) table.holdUp(CUT_OFF);
    } else {
      table.holdUp();
    }
  }

  /** @type {(table: Table, seat: Seat, error: unknown) => void} */
  #showRefusal(table, seat, error) {
    const { match } = seat;
    const isInHand = seat === this.#seatInHand;
    seat.close();
    if (!isInHand || match.live?.reason) return;
    if (!match.isAsking) {
      table.update(match.with({ live: { ...match.live, game: match.id, reason: "expired" } }), []);
    }
    table.holdUp(`That did not work: ${messageOf(error)}.`, choice("New game", table.host.newGame));
  }

  /** @returns {Part[]} */
  #waysOut(/** @type {Table} */ table) {
    const stop = () => {
      const { match } = table;
      this.#seat?.close();
      this.leave(match);
      this.#services.games.delete(match);
      table.host.goBack();
    };
    return [choice("Stop waiting", stop)];
  }

  /** The search goes on meanwhile. */
  #offerBot(/** @type {Table} */ table) {
    const { listing, isServed } = table.match;
    if (!isServed) return;
    const level = this.#services.standings.matchedLevel(listing);
    const opponent = nameOf(level, listing.bots);
    const play = () =>
      table.host.open(new Match({ listing, kind: "bot", opponent, matched: true }));
    const offer = choice(`Play ${opponent}, a bot of your level`, play);
    table.say("Nobody has come yet. You can wait on, or:", offer, ...this.#waysOut(table));
  }
}
