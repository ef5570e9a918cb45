// The tree of a search that a network guides.
//
// A node is a position with a real choice: forced captures are played on the way to it. Lines that
// lead to the same graph are one branch, and positions with the same graph one node. A *chance* is
// the mover's, of winning, with a draw as half.

#pragma once
#include "values.h"

#define TIE 1e-3  // symmetric lines differ by rounding, which differs between runtimes

static const double LEAST_LOGIT = -16;  // a model's lower probabilities may have become 0
enum { NODE_BUCKETS = 1 << 14, TREE_EFFORT = 1 << 16 };

typedef struct Node Node;

typedef struct {
  uint64_t key;  // its child's
  Node *child;   // once it has been tried
  double logit, total;
  int visits, under_way;
  uint8_t line;
  bool is_same_mover;
} Branch;

struct Node {
  uint64_t key;
  Node *next;        // in its bucket
  Branch *branches;  // the likeliest first, once the network has seen it
  int count;
  double guess;  // the network's chance
  int outcome;   // or UNKNOWN
  Position position;
};

static Node *nodes[NODE_BUCKETS];

static void *allocate_or_stop(uint32_t bytes) {
  void *start = allocate(bytes);
  if (!start) __builtin_trap();
  return start;
}

// Also gives the key of its graph alone, which is 0 for a position that is too large to have one.
static uint64_t key_of(const Position *position, uint64_t *graph_key) {
  int free = count_free(position);
  Graph graph = {0};
  Offer offer = {0, 0};
  uint64_t key = hash(free);  // so that no node is its own descendant
  if (free <= MAX_EDGES) offer = lay_out(&graph, position);
  else for (int line = 0; line < num_lines; line++) key = hash(key + position->drawn[line]);
  *graph_key = graph.key;
  return hash(hash(key + position->lead + offer.given) + offer.returnable) + graph.key;
}

static Node *node_for(const Position *position, uint64_t key) {
  Node **bucket = nodes + key % NODE_BUCKETS, *node = *bucket;
  while (node && node->key != key) node = node->next;
  if (node) return node;
  node = allocate_or_stop(sizeof *node);
  *node = (Node){.key = key, .next = *bucket, .outcome = UNKNOWN, .position = *position};
  return *bucket = node;
}

static Node *child_of(const Node *node, Branch *branch) {
  if (branch->child) return branch->child;
  Position after = node->position;
  play_on(&after, branch->line);
  return branch->child = node_for(&after, branch->key);
}

// Sets `graph_key` as `key_of` does.
static Branch branch_for(const Node *node, int line, double logit, uint64_t *graph_key) {
  Position after = node->position;
  bool is_same_mover = play_on(&after, line);
  uint64_t key = key_of(&after, graph_key);
  return (Branch){.key = key, .logit = logit, .line = line, .is_same_mover = is_same_mover};
}

static Branch *twin_of(const Node *node, const Branch *wanted) {
  for (Branch *each = node->branches; each < node->branches + node->count; each++) {
    if (each->key == wanted->key && each->is_same_mover == wanted->is_same_mover) return each;
  }
  return 0;
}

// Make the logits relative to the highest.
static void level(const Position *position, float *logits) {
  double most = -__builtin_inf();
  for (int line = 0; line < num_lines; line++) {
    if (!position->drawn[line]) most = __builtin_fmax(most, logits[line]);
  }
  for (int line = 0; line < num_lines; line++) {
    logits[line] = __builtin_fmax(logits[line] - most, LEAST_LOGIT);
  }
}

// With boxes on offer, the best is to take them or to double-deal, which leaves the graph as it is.
// Any other line is left out, unless `every_line` is wanted.
static void expand(Node *node, float *logits, double guess, bool every_line) {
  const Position *position = &node->position;
  int free = count_free(position);
  Graph graph;
  bool is_offered = !every_line && free <= MAX_EDGES && lay_out(&graph, position).given;
  level(position, logits);
  node->guess = guess;
  node->branches = allocate_or_stop(free * sizeof(Branch));
  for (int line = 0; line < num_lines; line++) {
    if (position->drawn[line]) continue;
    uint64_t graph_key;
    Branch branch = branch_for(node, line, logits[line], &graph_key);
    if (is_offered && graph_key != graph.key) continue;
    Branch *place = twin_of(node, &branch);
    if (place && branch.logit < place->logit + TIE) continue;
    if (!place) place = node->branches + node->count++;
    for (; place > node->branches && place[-1].logit + TIE < branch.logit; place--) {
      *place = place[-1];
    }
    *place = branch;
  }
}

static int outcome_after(const Branch *branch) {
  if (!branch->child || branch->child->outcome == UNKNOWN) return UNKNOWN;
  return branch->is_same_mover ? branch->child->outcome : -branch->child->outcome;
}

static double chance_of(int outcome) { return (outcome + 1) / 2.0; }

// Let the solver know what the tree has proved.
static void remember(const Node *node) {
  Graph graph;
  if (count_free(&node->position) > MAX_EDGES || lay_out(&graph, &node->position).given) return;
  Entry *entry = claim(&graph, TREE_EFFORT);
  int value = node->outcome - node->position.lead;
  if (node->outcome >= 0) entry->low = max(entry->low, value);
  if (node->outcome <= 0) entry->high = min(entry->high, value);
}

// A node is proved once one branch is proved to win, or every branch is proved.
static void settle(Node *node) {
  int best = -1;
  bool is_open = node->count == 0;
  for (int at = 0; at < node->count; at++) {
    int outcome = outcome_after(node->branches + at);
    if (outcome == UNKNOWN) is_open = true;
    else best = max(best, outcome);
  }
  if (node->outcome != UNKNOWN || (is_open && best < 1)) return;
  node->outcome = best;
  remember(node);
}

// What the visits to a node have found.
typedef struct {
  double usual;  // its chance, which stands for that of a branch that was never tried
  int seen, most_visits;
} Tally;

static Tally tally(const Node *node) {
  double total = node->guess;
  int visits = 0, under_way = 0, most = 0;
  for (const Branch *each = node->branches; each < node->branches + node->count; each++) {
    total += each->total;
    visits += each->visits;
    under_way += each->under_way;
    most = max(most, each->visits);
  }
  return (Tally){total / (1 + visits), visits + under_way, most};
}

static double chance_after(const Branch *branch, Tally tally) {
  int outcome = outcome_after(branch);
  if (outcome != UNKNOWN) return chance_of(outcome);
  return branch->visits ? branch->total / branch->visits : tally.usual;
}
