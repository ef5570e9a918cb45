// Live play at the table. The rest of the page calls this, and a static site does without it.

import { nameOf } from "../../export/javascript/dial.js";
import { Match } from "../games/match.js";
import { describePlayers, describeTurn } from "../play/describe.js";
import { messageOf } from "../shell/errors.js";
import { choice, offerLink } from "../shell/parts.js";
import { causes, shell, live as words } from "../words.js";
import { hasStatus } from "./api.js";
import { callTo, describeWait } from "./calls.js";
import { KeptGames } from "./kept.js";
import { OpenGames } from "./open-games.js";
import { PlayerController } from "./player.js";
import { ended, matchIn, newsBetween } from "./reading.js";
import { Seat } from "./seat.js";

/** @import { GameList } from "../games/list.js" */
/** @import { Table } from "../play/table.js" */
/** @import { Standings } from "../setup/standing.js" */
/** @import { Address, Bots, Listing, Part } from "../types.d.ts" */
/** @import { LiveApi } from "./api.js" */
/** @import { StreamClaim } from "./tabs.js" */

/**
 * @typedef {object} Services
 * @property {Bots} bots
 * @property {GameList} games
 * @property {Standings} standings
 * @property {Address} address
 * @property {(text: string) => Promise<boolean>} copy
 * @property {(notice: string) => void} tell Over every tab of the page.
 * @property {(match: Match) => void} resume Shows a game, from any tab of the page.
 * @property {() => void} changed Tells the rest of the page of a change to the list of games.
 */

const BOT_AFTER_MS = 15_000;
const WITHDRAWN = words.offerEnded(true, true, false);

export class OnlineController {
  /** The view replaces this with its own redraw. */
  redraw = () => {};
  /**
   * The one game that this tab follows closely. `#open` polls for the others.
   * @type {Seat | null}
   */
  #seat = null;
  /** @type {Table | null} */
  #table = null;
  #open;
  #services;
  #listing;

  /** @param {Services & { api: LiveApi, claim: StreamClaim }} services @param {Listing} listing */
  constructor(services, listing) {
    this.#services = services;
    this.#listing = listing;
    this.isOn = Boolean(listing.live);
    this.kept = new KeptGames(services.api, services.games, this.isOn);
    this.player = new PlayerController(services, () => this.#changePlayer());
    const isFollowed = (/** @type {string} */ id) => this.#openSeat?.match.id === id;
    this.#open = new OpenGames(services, { isFollowed, onChange: services.changed }, listing);
    services.api.onNewPlayer = () => services.tell(words.newPlayer);
  }

  get clock() {
    return this.#seatInHand?.clock ?? null;
  }

  get presence() {
    return this.#seatInHand?.presence ?? [null, null];
  }

  /** What the player is waiting for at the table, if anything. */
  get waiting() {
    const match = this.#table?.match;
    if (match?.kind !== "live" || !match.isWaiting) return null;
    return {
      note: describeWait(match, this.#seatInHand?.secondsLeft ?? null),
      link: match.live?.invitation ? this.#services.address.link(match.fragment) : "",
      wayOut: match.live?.after ? "Take it back" : words.stopWaiting,
    };
  }

  /** The games that need the player's attention, with those at their move first. */
  get calls() {
    const seat = this.#openSeat;
    const others = this.#open.own.filter(({ id }) => id !== seat?.match.id);
    const own = seat && callTo(seat.match, seat.rematchBy === 1 - seat.match.seat);
    return [own, ...others.map((match) => callTo(match))]
      .flatMap((call) =>
        call ? { ...call, isInHand: call.match.id === this.#table?.match.id } : [],
      )
      .sort((a, b) => Number(b.match.personToMove) - Number(a.match.personToMove));
  }

  goTo(/** @type {Match} */ match) {
    this.#services.resume(match);
    const told = this.#seatInHand?.told;
    if (told && !told.over && !told.clock) this.#table?.add(words.clock(told.seconds));
  }

  /** The game of an invitation, or of a link to watch. */
  matchIn(/** @type {string} */ fragment) {
    const linked = matchIn(fragment, this.#listing);
    const known = linked && this.#services.games.find(linked.id);
    const isInvited = known?.kind === "watch" && linked?.live?.invitation;
    return known && !known.isAsking && !isInvited ? known : linked;
  }

  /** When the page has loaded. */
  start() {
    this.#open.prune();
    this.refresh();
    this.check();
  }

  /** When the player comes back to this tab, which may have been suspended. */
  wake() {
    if (this.#openSeat) this.#services.claim.take();
    this.#openSeat?.listen();
    this.check();
  }

  /** When this tab is hidden. It may be suspended next, and must not then seem to be connected. */
  sleep() {
    this.#services.claim.release();
  }

  /** Bring the list of games up to date with the server. */
  async check() {
    if (!this.isOn) return;
    await this.#open.check();
    this.redraw();
  }

  /** After a change to the list of games, in this tab or another. */
  refresh() {
    if (!this.isOn) return;
    const isPlaying = (/** @type {Match} */ match) => !match.isWaiting;
    const earlier = this.#open.own.filter(isPlaying).map(({ id }) => id);
    this.#open.reread();
    const begun = this.#open.own.find((match) => isPlaying(match) && !earlier.includes(match.id));
    if (begun && this.#seatInHand?.match.isSeeking) {
      this.#table?.host.open(begun, words.searchStopped);
    }
    this.redraw();
  }

  /**
   * Called after each change at the table. The player's unfinished game is still followed while
   * another is shown.
   */
  attend(/** @type {Table} */ table) {
    this.#table = table;
    const [seat, { match }] = [this.#seatInHand, table];
    const left = this.#seat?.match;
    if (seat) {
      this.#services.claim.take();
      seat.match = match;
      seat.listen();
      seat.send();
      this.#showLink(seat);
    } else if (match.isRefereed && match.live?.reason !== "refused") {
      this.#seat?.close();
      this.#sit(table, match);
    } else if (left && (left.over || left.isAsking || left.kind === "watch")) {
      this.#seat?.close();
    }
    this.refresh();
  }

  /** While a friend is awaited, the table shows the invitation instead. */
  async shareLink(/** @type {Table} */ table) {
    const [{ id, fragment, isAsking }, { address, copy }] = [table.match, this.#services];
    if (isAsking) return table.say(words.noLink);
    const parts = await offerLink(address.link(fragment), copy);
    if (table.match.id === id) table.say(...parts, words.linkWatches);
  }

  /**
   * Take a game out of the list, and close it on the server. It throws if an invitation or an
   * offer may still stand, since someone could then begin a game that the player never sees.
   */
  async withdraw(/** @type {Match} */ match) {
    try {
      if (!match.isAsking) await this.#services.api.act(match.id, "leave");
    } catch (error) {
      this.check();
      if (hasStatus(error, 409)) throw new Error(causes.justBegun);
      if (!hasStatus(error, 403, 404)) throw error;
    }
    if (this.#seat?.match.id === match.id) this.#seat.close();
    this.#services.games.delete(match);
    this.refresh();
  }

  async stopWaiting() {
    const table = this.#table;
    if (!table) return;
    const { match } = table;
    try {
      await this.withdraw(match);
      if (table.match.id !== match.id) return;
      if (!this.#returnFrom(table, match, WITHDRAWN)) table.host.goBack();
    } catch (error) {
      table.say(shell.failed(messageOf(error)));
    }
  }

  get #openSeat() {
    return this.#seat?.isClosed ? null : this.#seat;
  }

  get #seatInHand() {
    return this.#openSeat?.match.id === this.#table?.match.id ? this.#openSeat : null;
  }

  /** Stops any search first, since it would otherwise create a new player. */
  async #changePlayer() {
    if (this.#seatInHand?.match.isSeeking) await this.stopWaiting();
    await this.check();
    this.#services.changed();
  }

  #sit(/** @type {Table} */ table, /** @type {Match} */ match) {
    let botAt = Date.now() + BOT_AFTER_MS;
    const host = {
      onGame: (/** @type {Match} */ before, /** @type {string=} */ news) => {
        this.#showGame(table, seat, before, news);
        this.#services.changed();
      },
      onLink: () => this.#showLink(seat),
      onRefusal: (/** @type {unknown} */ error) => {
        this.#showRefusal(table, seat, error);
        this.#services.changed();
      },
      onWait: () => {
        if (Date.now() < botAt) return;
        botAt = Number.POSITIVE_INFINITY;
        this.#offerBot(table);
      },
    };
    /** @type {Seat} */
    const seat = new Seat(this.#services, host, match);
    this.#seat = seat;
    this.#services.claim.take();
    seat.listen();
  }

  /** @type {(table: Table, seat: Seat, before: Match, news?: string) => void} */
  #showGame(table, { match, told }, before, news) {
    const { games, standings, api } = this.#services;
    const isOwn = match.kind === "live";
    const hasBegun = isOwn && before.isWaiting && !match.isWaiting && !match.over;
    const clock = hasBegun ? [words.clock(told?.seconds ?? null)] : [];
    if (table.match.id !== before.id) {
      if (!before.isAsking && !games.find(match.id)) return; // it was deleted
      games.save(match);
      standings.count(match);
    } else if (before.isAsking) {
      table.begin(match, news ?? describePlayers(match), ...clock);
    } else {
      table.update(match, [...newsBetween(before, match), ...clock]);
      if (!match.live?.reason || before.live?.reason) return;
      if (isOwn && match.level !== null && !api.hasCode) {
        table.add(choice(words.getCode, () => this.player.show()));
      } else if (match.live.stage === "waiting") {
        this.#returnFrom(table, match, describeTurn(match));
      }
    }
  }

  /**
   * Goes back from a failed offer of a rematch to the finished game. Returns whether it could.
   * @type {(table: Table, offer: Match, news: string) => boolean}
   */
  #returnFrom(table, { live }, news) {
    const played = live?.after && this.#services.games.find(live.after);
    if (played) table.host.open(played, news);
    return Boolean(played);
  }

  #showLink(/** @type {Seat} */ seat) {
    const table = this.#table;
    if (table && seat === this.#seatInHand) {
      const holdup = this.#holdupAt(table, seat);
      if (table.holdup[0] !== holdup[0]) table.holdUp(...holdup);
    }
    this.redraw();
  }

  /** @type {(table: Table, seat: Seat) => Part[]} */
  #holdupAt(table, seat) {
    const { match, rematchBy } = seat;
    const drop = (/** @type {string} */ news) => () =>
      seat.decline().then(
        () => table.say(news),
        (error) => table.say(shell.failed(messageOf(error))),
      );
    if (rematchBy === match.seat) {
      return [words.offered, choice("Take it back", drop(WITHDRAWN))];
    }
    if (rematchBy !== null) {
      const decline = choice("Decline", drop(words.declined(match.name(match.seat))));
      return [
        words.wantsRematch(match.name(1 - match.seat)),
        choice("Accept", table.host.rematch),
        decline,
      ];
    }
    return seat.isCutOff && !match.live?.reason
      ? [words.cutOff(seat.hasUnsent && match.resigned === null)]
      : [];
  }

  /** @type {(table: Table, seat: Seat, error: unknown) => void} */
  #showRefusal(table, seat, error) {
    const [{ match }, isInHand] = [seat, seat === this.#seatInHand];
    seat.close();
    if (!isInHand || match.live?.reason) return;
    if (!match.isAsking) return table.update(ended(match, "expired"), []);
    if (this.#returnFrom(table, match, words.noRematch(messageOf(error)))) return;
    table.update(ended(match, "refused"), []);
    table.holdUp(shell.failed(hasStatus(error, 404) ? causes.noSuchGame : messageOf(error)));
  }

  /** Offers a bot, while the search for a stranger goes on. */
  #offerBot(/** @type {Table} */ table) {
    const { listing, isServed } = table.match;
    if (!isServed) return;
    const level = this.#services.standings.matchedLevel(listing);
    const opponent = nameOf(level, listing.bots);
    const play = () =>
      table.host.open(new Match({ listing, kind: "bot", opponent, matched: true }));
    const offer = choice(words.playBot(opponent), play);
    table.say(words.nobodyYet, offer);
  }
}
