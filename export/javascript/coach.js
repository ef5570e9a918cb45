// The coach. It is the twin of the Python runtime's coach.py, which gives the reasons.

/** @import { Evaluation, Review, Slip } from "./types.d.ts" */
/** @import { Board, Position } from "./board.js" */
/** @import { Model } from "./models.js" */

const TOOK_ALL = "took all where a double-deal wins";
const CONTROL = "lost the fight for control";
const TIE = 0.999;
const [DOUBTED, DISLIKED, REJECTED] = [0.05, 1e-4, 1e-5];
const COSTLY = 0.4;
const DECIDED = 0.1;
const TRUST = 0.7;
const [FAVOURED_DISCOUNT, FAVOUR_POWER] = [0.9, 0.15];
const HOPELESS = 0.003;
const [SUSPECTS, TRIES, DEPTH] = [8, 3, 2];
const UNTHINKABLE = 1e-12;

const rounded = (/** @type {number} */ chance) => Math.floor(chance * 10_000 + 0.5) / 10_000;

/** @type {(model: Model, position: Position) => Promise<Evaluation>} */
export async function evaluate(model, position) {
  const [{ win, best }] = await judge(model, [position]);
  return { win, best };
}

/** @type {(model: Model, board: Board, lines: number[]) => Promise<Review>} */
export async function review(model, board, lines) {
  const positions = [{ lines: Array(board.numLines).fill(0), lead: 0 }];
  const seats = [0];
  for (const [n, line] of lines.entries()) {
    const next = board.after(positions[n], line);
    positions.push(next);
    seats.push(next.boxes ? seats[n] : 1 - seats[n]);
  }
  const views = await judge(model, positions);
  const wins = views.map(({ win }) => win);
  const favour = lines.map((line, n) => views[n].probs[line] / views[n].most);

  const second = wins.slice(0, -1);
  const doubted = favour.flatMap((liked, n) => (liked < DOUBTED ? [n] : []));
  const instead = doubted.map((n) => board.after(positions[n], views[n].best));
  for (const [i, { win }] of (instead.length ? await judge(model, instead) : []).entries()) {
    second[doubted[i]] = instead[i].boxes ? win : 1 - win;
  }

  const [loser, opinions] = [loserOf(wins, seats), [[...wins], [...second]]];
  const suspects = [...favour.keys()]
    .filter((n) => seats[n] === loser && favour[n] < TIE && wins[n] > HOPELESS)
    .slice(-SUSPECTS);
  const starts = suspects.map((n) => ({ position: positions[n], probs: views[n].probs }));
  for (const [i, chance] of (await lookAhead(model, board, starts)).entries()) {
    for (const opinion of opinions) opinion[suspects[i]] = chance;
  }
  const turning = turningPoint(opinions[0], opinions[1], seats, favour);

  const moves = lines.map((line, n) => {
    const { best, win: before } = views[n];
    const after = rounded(seats[n] === seats[n + 1] ? wins[n + 1] : 1 - wins[n + 1]);
    const fall = Math.min(before, second[n]) - after;
    const costly = n + 1 === turning || (favour[n] < DISLIKED && fall >= COSTLY);
    const found = costly || favour[n] < REJECTED ? cause(board, positions[n], line, best) : null;
    const slip = costly || (found !== TOOK_ALL && found !== CONTROL) ? found : null;
    const seat = /** @type {const} */ (["blue", "red"])[seats[n]];
    return { move: n + 1, seat, line, best, before, after, slip };
  });
  return { moves, turning_point: turning };
}

async function judge(/** @type {Model} */ model, /** @type {Position[]} */ positions) {
  const { probs: all, wins = [] } = await model(positions);
  return positions.map(({ lines }, n) => {
    const probs = all.subarray(n * lines.length, (n + 1) * lines.length);
    const most = Math.max(...probs);
    return { probs, most, best: probs.findIndex((p) => p >= TIE * most), win: rounded(wins[n]) };
  });
}

function choices(/** @type {Float32Array} */ probs) {
  const [lines, least] = [/** @type {number[]} */ ([]), UNTHINKABLE * Math.max(...probs)];
  for (let left = [...probs]; lines.length < TRIES && Math.max(...left) > least; ) {
    const tied = TIE * Math.max(...left);
    lines.push(left.findIndex((p) => p >= tied));
    left = left.map((p) => (p >= tied ? 0 : p));
  }
  return lines;
}

/** @typedef {{position: Position, probs: Float32Array}} Start */

/** @type {(model: Model, board: Board, starts: Start[]) => Promise<number[]>} */
async function lookAhead(model, board, starts) {
  const tries = starts.flatMap(({ position, probs }, start) =>
    choices(probs).map((line) => ({ start, position, line, sign: 1, logOdds: 0 })),
  );
  for (let depth = 0; depth < DEPTH && tries.length; depth++) {
    for (const each of tries.filter(({ position }) => position.lines.includes(0))) {
      const next = board.after(each.position, each.line);
      each.position = next;
      if (!next.boxes) each.sign *= -1;
    }
    const positions = tries.map(({ position }) => position);
    for (const [n, { best, win }] of (await judge(model, positions)).entries()) {
      tries[n].line = best;
      tries[n].logOdds += (tries[n].sign * Math.log((win + 1e-4) / (1 - win + 1e-4))) / DEPTH;
    }
  }
  return starts.map((_, n) => {
    const best = Math.max(...tries.filter(({ start }) => start === n).map((each) => each.logOdds));
    return 1 / (1 + Math.exp(-best));
  });
}

/** @type {(wins: number[], seats: number[]) => number | null} */
function loserOf(wins, seats) {
  const last = wins.length - 1;
  if (wins[last] > DECIDED && wins[last] < 1 - DECIDED) return null;
  return wins[last] > 0.5 ? 1 - seats[last] : seats[last];
}

/** @type {(board: Board, position: Position, line: number, best: number) => Slip} */
function cause(board, position, line, best) {
  const [played, advised] = [line, best].map((each) => board.after(position, each));
  if (played.boxes) return advised.boxes ? CONTROL : TOOK_ALL;
  if (advised.boxes) return "passed over a box";
  const [gives, needed] = [played, advised].map(({ lines }) => board.onOffer(lines));
  if (gives <= needed) return CONTROL;
  if (board.onOffer(position.lines)) return "passed over a box";
  return needed ? "opened a longer chain than needed" : "drew a third side";
}

/** @type {(wins: number[], second: number[], seats: number[], favour: number[]) => number | null} */
function turningPoint(wins, second, seats, favour) {
  const loser = loserOf(wins, seats);
  let [found, most, lostSince] = [0, 0, 1];
  for (const [n, liked] of [...favour.entries()].reverse()) {
    if (seats[n] !== loser) continue;
    const [good, bad] = [wins[n] * second[n], (1 - wins[n]) * (1 - second[n])];
    const odds = ((good + 1e-8) / (bad + 1e-8)) ** (TRUST / 2);
    const discount = FAVOURED_DISCOUNT * liked ** FAVOUR_POWER;
    const likelihood = ((lostSince * odds) / (1 + odds)) * (1 - discount);
    if (liked < TIE && likelihood > most) [found, most] = [n + 1, likelihood];
    lostSince /= 1 + odds;
  }
  return most > lostSince ? found : null;
}
