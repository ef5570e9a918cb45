// Null-window alpha-beta over graphs, with a table of what is known about them.
//
// Every value is the mover's boxes minus the opponent's from here on. A search for `beta` returns
// a lower bound if the value is at least `beta`, and otherwise an upper bound.

#pragma once
#include "graph.h"
#include "memory.h"

enum { BUCKET = 4 };  // entries that share a line of the processor's cache

typedef struct {
  uint64_t key;
  Edge edge;  // the move that proved `low`
  int8_t low, high;
  uint8_t effort;  // about log2 of the work behind it
  uint8_t era;     // an entry of another era counts as unused
} Entry;

// The positions that may yet be searched. Once it is negative, results mean nothing.
EXPORT int32_t work;

static Entry *table;
static uint32_t last_bucket;
static uint8_t era;
static Edge killers[MAX_EDGES + 1];  // the latest move to settle a graph of so many edges

// Start afresh, with a table of so many bytes, a power of two. Returns whether there is room.
EXPORT bool forget(uint32_t bytes) {
  for (int count = 0; count <= MAX_EDGES; count++) killers[count] = 0;
  if (bytes == table_bytes && era++ < UINT8_MAX) return true;
  uint32_t owned = __builtin_wasm_memory_size(0) * PAGE - (uintptr_t)heap();
  table_bytes = 0;
  if (!(table = reserve(bytes))) return false;
  __builtin_memset(table, 0, owned < bytes ? owned : bytes);  // new pages are zero already
  table_bytes = bytes;
  last_bucket = bytes / sizeof(Entry[BUCKET]) - 1;
  return era = 1;
}

static bool holds(const Entry *entry, const Graph *graph) {
  return entry->key == graph->key && entry->era == era;
}

// The graph's entry, or else the one in its bucket that would cost least to find again.
static inline Entry *find(const Graph *graph) {
  Entry *bucket = table + (graph->address & last_bucket) * BUCKET, *cheapest = bucket;
  for (Entry *entry = bucket; entry < bucket + BUCKET; entry++) {
    if (entry->era != era || entry->key == graph->key) return entry;
    if (entry->effort < cheapest->effort) cheapest = entry;
  }
  return cheapest;
}

static inline Entry *claim(const Graph *graph, int32_t spent) {
  Entry *entry = find(graph);
  if (!holds(entry, graph)) *entry = (Entry){graph->key, 0, -graph->boxes, graph->boxes, 0, era};
  entry->effort = max(entry->effort, 32 - __builtin_clz(spent | 1));
  return entry;
}

// What one end of an edge adds to its promise. `rest` is the load of the joint's other edges.
static inline int pull(int joint, int rest) {
  int dissolving = (rest & 15) < 2 ? 8 : 12;  // more, if they then make a long edge
  return joint >= OUTSIDE ? -9 : rest >> 4 == 2 ? dissolving : 0;
}

// Moves that give little, that dissolve joints and that lie inland settle a search soonest.
static inline int promise(const Graph *graph, Edge edge) {
  int first = first_of(edge), second = second_of(edge), length = length_of(edge);
  int ends = pull(first, graph->load[first] - load_of(edge)) +
             pull(second, graph->load[second] - load_of(edge));
  return ends - 5 * length - 100 * (length >= LONG);
}

static int search(const Graph *graph, int beta);

// Bound the value of being made an offer, and then having the graph to play.
static inline int search_offer(const Graph *graph, Offer offer, int beta) {
  int taking = offer.given + search(graph, beta - offer.given);
  if (taking >= beta || !offer.returnable) return taking;
  int net = offer.given - 2 * offer.returnable;
  return max(taking, net - search(graph, 1 + net - beta));
}

static int search(const Graph *graph, int beta) {
  beta += (beta + graph->boxes) & 1;  // a value is odd if the boxes are
  if (graph->boxes < beta) return graph->boxes;
  if (-graph->boxes >= beta) return -graph->boxes;
  Entry *entry = find(graph);
  Edge favourite = 0, *killer = killers + count_slots(graph->alive);
  if (holds(entry, graph)) {
    if (entry->low >= beta) return entry->low;
    if (entry->high < beta) return entry->high;
    favourite = entry->edge;
  }
  int32_t started = work;
  if (started <= 0) return work = -1;
  work--;

  int best = -graph->boxes, count = 0, moves[MAX_EDGES], slot = 0;
  EACH_SLOT(each, graph->alive) {
    Edge edge = edges[each];
    int ceiling = (first_of(edge) == LOOP ? 4 : 2) - length_of(edge);  // the opponent picks a side
    ceiling -= (ceiling + graph->boxes) & 1;
    bool is_futile = (length_of(edge) >= LONG) & (ceiling < beta);
    best = is_futile ? max(best, ceiling) : best;
    int rank = promise(graph, edge) + 5 * (edge == *killer) + 1000 * (edge == favourite);
    moves[count] = rank * MAX_EDGES + each;
    count += !is_futile;
  }

  while (count && best < beta) {
    int move = moves[--count];  // the highest, by one pass of a bubble sort
    for (int at = 0; at < count; at++) {
      int other = moves[at];
      moves[at] = min(move, other);
      move = max(move, other);
    }
    slot = move & (MAX_EDGES - 1);
    if (is_dominated(graph, slot)) continue;
    Graph after = *graph;
    const Change *before = next_change;
    Offer offer = open_edge(&after, slot);
    best = max(best, -search_offer(&after, offer, 1 - beta));
    undo(before);
    if (work < 0) return 0;
  }

  entry = claim(graph, started - work);
  if (best >= beta) {
    entry->low = best;
    entry->edge = *killer = edges[slot];
  } else {
    entry->high = best;
  }
  return best;
}
