// A position as a graph of chains.
//
// Once every box on offer is taken, its *joints* are the boxes with three or four free sides, and
// the outside. Its *edges* are the runs of two-sided boxes between them; a lone free line is an
// edge of length 0. A move removes one edge and hands over its boxes:
//
// - up to two, the opponent takes them all (a pair is opened in the middle);
// - from three, the opponent may instead leave the last two (four of a loop), and so keep control.
//
// A joint that is left with two edges becomes part of one. Positions that differ only in where
// their chains lie are then the same graph.

#pragma once
#include "board.h"

enum {
  MAX_EDGES = 64,      // one bit of a word each
  LOOP = OUTSIDE + 1,  // stands for both ends of a loop, which has no joint
  LONG = 3,
};

typedef uint32_t Edge;   // a byte each: the lower joint, the higher one, and the length
typedef uint64_t Slots;  // a bit for each index of `edges`

// Small enough to copy for every move. The rest is shared, and `undo` takes changes to it back.
typedef struct {
  Slots alive;
  uint64_t key;      // two hashes: one is kept in the table,
  uint32_t address;  // and one says where
  int boxes;
  uint8_t load[LOOP + 1];  // for each box, the sum of its edges' `load_of`
} Graph;

// Boxes that the mover can take at once, and how many of them it may hand back instead.
typedef struct {
  int given, returnable;
} Offer;

static Edge edges[MAX_EDGES];
static Slots touching[LOOP + 1];  // each joint's edges, dead ones among them

typedef struct {
  int slot;
  Edge edge;
  Slots first, second;
} Change;
static Change changes[MAX_EDGES + OUTSIDE], *next_change;

#define EACH_SLOT(slot, slots) \
  for (Slots left = (slots), slot; left && (slot = lowest(left), true); left &= left - 1)

static int lowest(Slots slots) { return __builtin_ctzll(slots); }
static int count_slots(Slots slots) { return __builtin_popcountll(slots); }
static Slots bit(int slot) { return (Slots)1 << slot; }

static int first_of(Edge edge) { return edge >> 16; }
static int second_of(Edge edge) { return edge >> 8 & 255; }
static int length_of(Edge edge) { return edge & 255; }
static int beyond(Edge edge, int joint) { return first_of(edge) ^ second_of(edge) ^ joint; }

// The high half of a load counts edges, and the low half adds up their lengths, each up to LONG.
static int load_of(Edge edge) { return 16 + min(length_of(edge), LONG); }
static int degree(const Graph *graph, int box) { return graph->load[box] >> 4; }

static uint64_t hash(uint64_t number) {
  uint64_t mixed = (number + 1) * 0x9E3779B97F4A7C15;
  mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93;
  return mixed ^ mixed >> 29;
}

static uint32_t address_of(uint64_t key) { return key * 0xBF58476D1CE4E5B9 >> 32; }

// A graph's hashes are the sums of its edges', so they do not depend on their order.
static inline Edge remove_edge(Graph *graph, int slot) {
  Edge edge = edges[slot];
  uint64_t key = hash(edge);
  graph->key -= key;
  graph->address -= address_of(key);
  graph->alive &= ~bit(slot);
  graph->load[first_of(edge)] -= load_of(edge);
  graph->load[second_of(edge)] -= load_of(edge);
  return edge;
}

static inline void add_edge(Graph *graph, int slot, int one, int other, int length) {
  int first = min(one, other), second = max(one, other);
  Edge edge = first << 16 | second << 8 | length;
  if (first == OUTSIDE && length < LONG) {
    // Two such short chains cancel: whoever is given one opens the other.
    EACH_SLOT(twin, touching[OUTSIDE] & graph->alive) {
      if (edges[twin] != edge) continue;
      remove_edge(graph, twin);
      graph->boxes -= 2 * length;
      return;
    }
  }
  *next_change++ = (Change){slot, edges[slot], touching[first], touching[second]};
  uint64_t key = hash(edge);
  graph->key += key;
  graph->address += address_of(key);
  graph->alive |= bit(slot);
  graph->load[first] += load_of(edge);
  graph->load[second] += load_of(edge);
  touching[first] |= bit(slot);
  touching[second] |= bit(slot);
  edges[slot] = edge;
}

static void undo(const Change *until) {
  while (next_change > until) {
    const Change *change = --next_change;
    touching[first_of(edges[change->slot])] = change->first;
    touching[second_of(edges[change->slot])] = change->second;
    edges[change->slot] = change->edge;
  }
}

// If a box has two sides left, and so is no longer a joint, join its edges.
static inline void dissolve(Graph *graph, int joint) {
  if (joint >= OUTSIDE || degree(graph, joint) != 2) return;
  Slots own = touching[joint] & graph->alive, rest = own & (own - 1);
  Edge one = remove_edge(graph, lowest(own));
  if (!rest) return add_edge(graph, lowest(own), LOOP, LOOP, length_of(one) + 1);
  Edge other = remove_edge(graph, lowest(rest));
  int length = length_of(one) + length_of(other) + 1;
  add_edge(graph, lowest(own), beyond(one, joint), beyond(other, joint), length);
}

// Make a move, and return what the opponent is then offered.
static inline Offer open_edge(Graph *graph, int slot) {
  Edge edge = remove_edge(graph, slot);
  int first = first_of(edge), second = second_of(edge), given = length_of(edge);
  int returnable = first == LOOP ? 4 : given >= LONG ? 2 : 0;
  if (first != second) {
    dissolve(graph, second);
  } else if (first < OUTSIDE && degree(graph, first) == 1) {  // it falls too, with its third edge
    Edge stem = remove_edge(graph, lowest(touching[first] & graph->alive));
    given += length_of(stem) + 1;
    first = beyond(stem, first);
  }
  dissolve(graph, first);
  graph->boxes -= given;
  return (Offer){given, returnable};
}

// Whether another edge between the same joints is known to be at least as good a move.
//
// One more box in a long edge changes a value by one at most, so the shortest long edge is the
// best. The same holds among short chains that touch no joint, since they can never grow long.
static bool is_dominated(const Graph *graph, int slot) {
  Edge edge = edges[slot];
  Slots rivals = touching[first_of(edge)] & touching[second_of(edge)] & graph->alive & ~bit(slot);
  bool is_lone_and_short = first_of(edge) == OUTSIDE && length_of(edge) < LONG;
  EACH_SLOT(rival, rivals) {
    Edge other = edges[rival];
    if (other == edge && (int)rival < slot) return true;
    bool is_shorter = other < edge && other >> 8 == edge >> 8;
    if (is_shorter && (length_of(other) >= LONG || is_lone_and_short)) return true;
  }
  return false;
}

// The boxes on offer form trees. The mover can stop early only where a tree has a line that
// captures nothing. That hands back two boxes if the tree hangs from something, or else four.
static Offer take_all(Graph *graph) {
  bool has_spare_side[OUTSIDE + 1] = {[OUTSIDE] = true}, can_stop[OUTSIDE + 1] = {0};
  for (int box = 0; box < num_boxes; box++) has_spare_side[box] = degree(graph, box) > 1;
  Offer offer = {0, 0};
  for (int leaf = 0; leaf < num_boxes; leaf++) {
    for (int box = leaf, next; box != OUTSIDE && degree(graph, box) == 1; box = next) {
      next = beyond(remove_edge(graph, lowest(touching[box] & graph->alive)), box);
      can_stop[next] |= can_stop[box] || (has_spare_side[box] && has_spare_side[next]);
      can_stop[box] = false;
      offer.given++;
      if (next == OUTSIDE || degree(graph, next) > 0) continue;
      offer.given++;
      if (can_stop[next]) offer.returnable = 4;
      can_stop[next] = false;
    }
  }
  for (int box = 0; box <= OUTSIDE; box++) {
    if (can_stop[box]) offer.returnable = 2;
  }
  graph->boxes -= offer.given;
  return offer;
}

// The graph of a position that has MAX_EDGES free lines at most. It replaces any other graph.
static Offer lay_out(Graph *graph, const Position *position) {
  *graph = (Graph){0};
  next_change = changes;
  for (int joint = 0; joint <= LOOP; joint++) touching[joint] = 0;
  for (int line = 0, slot = 0; line < num_lines; line++) {
    if (position->drawn[line]) continue;
    add_edge(graph, slot++, line_boxes[line][0], line_boxes[line][1], 0);
  }
  for (int box = 0; box < num_boxes; box++) graph->boxes += touching[box] != 0;
  Offer offer = take_all(graph);
  for (int box = 0; box < num_boxes; box++) dissolve(graph, box);
  return offer;
}
