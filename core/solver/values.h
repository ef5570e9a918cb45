// The values of positions and of lines, which are what the host asks for.

#pragma once
#include "alphabeta.h"

enum { UNKNOWN = 127, EXACT = 2 * OUTSIDE, OVERRUN = 6 };

// The question: a position, and the free lines to value, in order.
EXPORT Position asked;
EXPORT uint8_t order[MAX_LINES];
// The answer: the value of each line, and last that of the position.
EXPORT int8_t values[MAX_LINES + 1];

// The value of a line, or for NONE of the position, held within `low` and `high`.
static int value_within(const Position *position, int line, int low, int high, int guess) {
  Position after = *position;
  int closed = line == NONE ? 0 : draw_line(&after, line);
  bool moves_again = closed || line == NONE;
  Graph graph;
  Offer offer = lay_out(&graph, &after);
  while (low < high) {
    int beta = max(low + 1, min(guess, high));
    int bound = search_offer(&graph, offer, moves_again ? beta - closed : 1 - beta);
    if (work < 0) return UNKNOWN;
    guess = moves_again ? closed + bound : -bound;
    if (guess >= beta) low = min(guess, high);
    else high = max(guess, low);
  }
  return low;
}

// The same, held within one box of a draw. That tells who wins, for a third of the work.
static int near_draw(const Position *position, int line) {
  int even = -position->lead;
  return value_within(position, line, even - 1, even + 1, even + 1);
}

// A guess, within a factor of three or so, at the work that `outcome` needs.
static double work_for(const Position *position) {
  int free = count_free(position);
  if (free > MAX_EDGES) return 1e30;
  Graph graph;
  lay_out(&graph, position);
  double guess = 0.2;
  EACH_SLOT(slot, graph.alive) guess *= length_of(edges[slot]) < LONG ? 1.61 : 1.2;
  return guess;
}

EXPORT double likely_work(void) { return work_for(&asked); }

// 1, 0 or -1 as the mover wins, draws or loses. It is UNKNOWN if `work` ran out, and at once if the
// work that it seems to need is over `most_likely`.
EXPORT int outcome(double most_likely) {
  int value = work_for(&asked) > most_likely ? UNKNOWN : near_draw(&asked, NONE);
  return value == UNKNOWN ? UNKNOWN : sign(asked.lead + value);
}

// Fill in those `values` that are UNKNOWN, for the first `count` lines of `order`. A line more
// than `slack` below the best is given as that far below. It stops at `wanted` best lines.
// Returns false if `work` ran out; call again to go on.
EXPORT bool solve(int count, int slack, int wanted) {
  int8_t *best = values + MAX_LINES;
  if (*best == UNKNOWN) *best = value_within(&asked, NONE, -OUTSIDE, OUTSIDE, 0);
  for (int at = 0; at < count && wanted && work >= 0; at++) {
    int8_t *value = values + order[at];
    if (*value == UNKNOWN) *value = value_within(&asked, order[at], *best - slack, *best, *best);
    wanted -= *value == *best;
  }
  return work >= 0;
}

// Of the best lines, the plainest: a capture before any other, and then the one that gives least.
// Returns NONE if `work` ran out. It leaves the position's value in `values`.
EXPORT int plainest_best_line(void) {
  int count = 0, gives[MAX_LINES];
  __builtin_memset(values, UNKNOWN, sizeof values);
  for (int line = 0; line < num_lines; line++) {
    if (asked.drawn[line]) continue;
    Position after = asked;
    Graph graph;
    gives[line] = draw_line(&after, line) ? -1 : lay_out(&graph, &after).given;
    int at = count++;
    for (; at && gives[order[at - 1]] > gives[line]; at--) order[at] = order[at - 1];
    order[at] = line;
  }
  if (!solve(count, 1, 1)) return NONE;
  for (int at = 0; at < count; at++) {
    if (values[order[at]] == values[MAX_LINES]) return order[at];
  }
  return NONE;
}

// `orders` is [count][lines]: each position's free lines, and after them numbers that are no line.
// Each row gets the first of its best lines at its start. Returns how many did, within `work`.
EXPORT int first_best_lines(int count, uint8_t *orders) {
  for (int done = 0; done < count; done++, orders += num_lines) {
    int free = 0, at = 0;
    __builtin_memset(asked.drawn, 1, num_lines);
    __builtin_memset(values, UNKNOWN, sizeof values);
    for (; free < num_lines && orders[free] < num_lines; free++) {
      asked.drawn[order[free] = orders[free]] = 0;
    }
    if (!free || free > MAX_EDGES || !solve(free, 1, 1)) return done;
    while (values[order[at]] != values[MAX_LINES]) at++;
    orders[0] = order[at];
  }
  return count;
}

// One move of a game, for `solve_games`.
typedef struct {
  uint8_t line;
  bool is_wanted;  // whether to solve the position before it; cleared if that is not reached
  int8_t lead;
} Move;

static bool solve_lines(bool is_exact, int8_t *found) {
  int count = 0;
  __builtin_memset(values, UNKNOWN, sizeof values);
  for (int line = 0; line < num_lines; line++) {
    if (!asked.drawn[line]) order[count++] = line;
  }
  if (is_exact) solve(count, EXACT, count);
  else for (int at = 0; at < count; at++) values[order[at]] = near_draw(&asked, order[at]);
  __builtin_memcpy(found, values, num_lines);
  return work >= 0;
}

// Solve each game from its end backwards, until its share of `total` work is spent. Beyond
// `exact_lines` free lines, values are `near_draw`. `moves` is [games][lines], and `found` gets a
// row of values for each move that is solved, in the order of solving.
EXPORT void solve_games(int games, const double *shares, Move *moves, double total,
                        int exact_lines, int8_t *found) {
  double shares_left = 0, unforgotten = 0;
  for (int game = 0; game < games; game++) shares_left += shares[game];
  for (int game = 0; game < games; game++, moves += num_lines) {
    if (unforgotten > table_bytes / sizeof(Entry)) {  // costly old entries would crowd out new ones
      forget(table_bytes);
      unforgotten = 0;
    }
    double own = total * shares[game] / __builtin_fmax(shares_left, shares[game]);
    // Each line back costs a few times the last, so stop early and allow for an overrun.
    int32_t share = own < 1 ? 1 : own > 3e8 ? 3e8 : own, limit = work = OVERRUN * share;
    __builtin_memset(asked.drawn, 1, num_lines);
    for (int free = 1; free <= num_lines; free++) {
      Move *move = moves + num_lines - free;
      asked.drawn[move->line] = 0;
      asked.lead = move->lead;
      move->is_wanted = move->is_wanted && free <= MAX_EDGES && limit - work < (share + 1) / 2 &&
                        solve_lines(free <= exact_lines, found);
      if (move->is_wanted) found += num_lines;
    }
    total -= limit - work;
    unforgotten += limit - work;
    shares_left -= shares[game];
  }
}
