// The search of one position, guided by a network, with the solver wherever it reaches.
//
// The host calls `begin_search`, and then `search_on` until that returns 0. Any other number is how
// many positions the network must judge first. It draws no random numbers.
//
// The tree first grows as in Gumbel MuZero (Danihelka and others, 2022): the logits, plus a
// multiple of each line's chance, give a better policy, and visits follow that one. If a proof may
// be in reach, visits then follow the favourite line alone, so the network orders the solver's
// first moves.

#include "tree.h"

typedef enum {
  PLAY,        // choose a line; in a lost position, one that invites a mistake
  JUDGE,       // find the best line, and its chance
  EVERY_LINE,  // find each line's chance
} Aim;

enum {
  WAVE = 8,  // positions for one pass of the network
  // Work is counted in the solver's positions.
  WORK_PER_EVALUATION = 2500,  // the allowance
  PASS_COST = 1700,
  EVALUATION_COST = 700,
  VISIT_COST = 20,
  ATTEMPT = 8000,  // what the solver gets for a leaf, before the network is asked
  WORK_PER_GROWTH = 24000,  // of a likely proof, for each position in the tree that leads it
  IN_REACH = 8,    // a proof is tried if it seems to need so many times the allowance at most
  OPENING = 3000,  // beyond so many times, the search is shorter
  TRAPS = 8,       // lines to try, in a lost position
  MAX_TREE_BYTES = 1 << 29,
};

static const double TRUST = 0.6;                         // in the logits
static const double GAIN = 12, GAIN_PER_VISIT = 0.25;    // the worth of a certain win, in logits
static const double PROOF = 1e4;                         // which outweighs any guess
static const double HOPELESS = 0.1;                      // a chance
static const double OPPONENTS_TEMPERATURE = 0.5, LIKELY = 0.05;  // of a reply

// What the network is asked, and its answer.
EXPORT float asked_lines[WAVE * MAX_LINES], asked_leads[WAVE];
EXPORT float logits[WAVE * MAX_LINES], wins[WAVE];
// The result, for each line: the better policy's logit, its chance, and whether that is proved.
EXPORT double preferences[MAX_LINES], chances[MAX_LINES];
EXPORT bool proofs[MAX_LINES];
EXPORT int32_t root_outcome;

typedef struct {
  int length;
  Node *nodes[MAX_LINES + 1];  // the last is its leaf
  Branch *branches[MAX_LINES];
} Path;

static Aim aim;
static Node *root, *waiting[WAVE];
static Path paths[WAVE];
static int num_waiting, num_paths;
static int evaluations_left, growth_left;
static int32_t allowance;
static float root_logits[MAX_LINES];

static void ask(Node *node) {
  for (int at = 0; at < num_waiting; at++) {
    if (waiting[at] == node) return;
  }
  for (int line = 0; line < num_lines; line++) {
    asked_lines[num_waiting * num_lines + line] = node->position.drawn[line];
  }
  asked_leads[num_waiting] = node->position.lead;
  allowance -= EVALUATION_COST + (num_waiting ? 0 : PASS_COST);
  waiting[num_waiting++] = node;
  evaluations_left--;
  growth_left--;
}

// With no work, it still finds what the table holds.
static void attempt(Node *node, int32_t most) {
  if (node->outcome != UNKNOWN || count_free(&node->position) > MAX_EDGES) return;
  int32_t given = work = max(min(most, allowance), 0);
  int value = near_draw(&node->position, NONE);
  allowance -= given - max(work, 0);
  if (value != UNKNOWN) node->outcome = sign(node->position.lead + value);
}

static double preference(double logit, double chance, Tally tally) {
  return TRUST * logit + (GAIN + GAIN_PER_VISIT * tally.most_visits) * chance;
}

// Of the branches that are not proved, the one to visit; or null.
static Branch *choose(Node *node) {
  Tally found = tally(node);
  double scores[MAX_LINES], most = -PROOF, sum = 0;
  bool wants_all = aim == EVERY_LINE && node == root;
  for (int at = 0; at < node->count; at++) {
    Branch *branch = node->branches + at;
    scores[at] = preference(branch->logit, chance_after(branch, found), found);
    if (outcome_after(branch) != UNKNOWN) scores[at] = -PROOF;
    else if (wants_all && !(branch->visits + branch->under_way)) return branch;
    most = __builtin_fmax(most, scores[at]);
  }
  for (int at = 0; at < node->count; at++) sum += scores[at] = __builtin_exp(scores[at] - most);
  Branch *chosen = 0;
  double best = -PROOF;
  for (int at = 0; at < node->count; at++) {
    Branch *branch = node->branches + at;
    double score = scores[at] / sum;
    if (growth_left > 0) score -= (branch->visits + branch->under_way) / (1.0 + found.seen);
    if (outcome_after(branch) == UNKNOWN && score > best + TIE) best = score, chosen = branch;
  }
  return chosen;
}

static void back_up(const Path *path) {
  const Node *leaf = path->nodes[path->length];
  double chance = leaf->outcome == UNKNOWN ? leaf->guess : chance_of(leaf->outcome);
  for (int at = path->length - 1; at >= 0; at--) {
    Branch *branch = path->branches[at];
    chance = branch->is_same_mover ? chance : 1 - chance;
    branch->under_way--;
    branch->visits++;
    branch->total += chance;
    settle(path->nodes[at]);
  }
}

// Go down to a leaf, and solve it or ask about it. Returns false if nothing is left to visit.
static bool visit(void) {
  Path *path = paths + num_paths;
  Node *node = path->nodes[0] = root;
  path->length = 0;
  do {
    Branch *branch = choose(node);
    if (!branch) return false;
    branch->under_way++;
    path->branches[path->length++] = branch;
    node = path->nodes[path->length] = child_of(node, branch);
    settle(node);  // another way to it may have proved its children
  } while (node->branches && node->outcome == UNKNOWN);
  allowance -= VISIT_COST;

  // In a proof, the table has seen positions like this one, so it costs far less than it seems to.
  double reach = growth_left > 0 ? ATTEMPT / 4 : 16 * ATTEMPT;
  attempt(node, work_for(&node->position) <= reach ? ATTEMPT : 0);
  if (node->outcome != UNKNOWN) return back_up(path), true;
  ask(node);
  num_paths++;
  return true;
}

static double chance_of_reply(const Node *node, const Branch *reply) {
  double sum = 0;
  for (int at = 0; at < node->count; at++) {
    sum += __builtin_exp(node->branches[at].logit / OPPONENTS_TEMPERATURE);
  }
  return __builtin_exp(reply->logit / OPPONENTS_TEMPERATURE) / sum;
}

// In a lost position, find out what the likely replies to the likely lines lead to.
static void set_traps(void) {
  int count = min(root->count, TRAPS);
  for (int at = 0; at < count && evaluations_left > 0; at++) {
    Node *child = root->branches[at].child;
    if (count > 1 && !child->branches && count_free(&child->position)) ask(child);
  }
  for (int at = 0; at < count && !num_waiting; at++) {
    Node *child = root->branches[at].child;
    for (Branch *reply = child->branches; reply < child->branches + child->count; reply++) {
      if (chance_of_reply(child, reply) >= LIKELY) attempt(child_of(child, reply), allowance / 2);
    }
  }
}

// What a lost line is worth against someone who plays as the network does, and so may err.
static double hope_after(const Branch *branch) {
  const Node *child = branch->child;
  if (!child->branches) return 0;
  double later = (branch->is_same_mover ? child->guess : 1 - child->guess) / 2, now = 0;
  for (const Branch *reply = child->branches; reply < child->branches + child->count; reply++) {
    int outcome = outcome_after(reply);
    if (branch->is_same_mover || outcome == UNKNOWN) continue;
    now += chance_of_reply(child, reply) * (1 - chance_of(outcome));
  }
  return now + (1 - now) * later;
}

static void conclude(void) {
  Tally found = tally(root);
  bool is_hopeless = aim == PLAY;
  for (const Branch *each = root->branches; each < root->branches + root->count; each++) {
    is_hopeless &= chance_after(each, found) < HOPELESS;
  }
  for (int line = 0; line < num_lines; line++) {
    if (root->position.drawn[line]) continue;
    uint64_t graph_key;
    Branch own = branch_for(root, line, 0, &graph_key), *branch = twin_of(root, &own);
    if (!branch) continue;
    int outcome = outcome_after(branch);
    double chance = chances[line] = chance_after(branch, found);
    proofs[line] = outcome != UNKNOWN;
    double logit = root_logits[line];
    preferences[line] = is_hopeless && outcome == -1
                            ? TRUST * logit + 2 * GAIN * hope_after(branch)
                            : preference(logit, chance, found) + PROOF * proofs[line] * outcome;
  }
  root_outcome = root->outcome;
}

// Start on the position in `asked`, with what the table holds. The network will be asked about so
// many positions at most, and for EVERY_LINE about one more for each line.
EXPORT void begin_search(Aim wanted, int evaluations) {
  aim = wanted;
  reserve(0);
  __builtin_memset(nodes, 0, sizeof nodes);
  uint64_t graph_key;
  root = node_for(&asked, key_of(&asked, &graph_key));
  num_waiting = num_paths = 0;
  root_outcome = UNKNOWN;
  for (int line = 0; line < num_lines; line++) {
    preferences[line] = -__builtin_inf();
    chances[line] = proofs[line] = 0;
  }

  int each_line = aim == EVERY_LINE ? count_free(&asked) : 0;
  double likely = work_for(&asked), times_allowed = likely / evaluations / WORK_PER_EVALUATION;
  if (times_allowed > OPENING) evaluations = max(min(evaluations, 64), evaluations / 4);
  allowance = evaluations * WORK_PER_EVALUATION + each_line * (EVALUATION_COST + PASS_COST / 2);
  evaluations_left = evaluations + each_line;
  double growth = __builtin_fmin(likely / WORK_PER_GROWTH, evaluations / 4.0);
  growth_left = each_line + (times_allowed > IN_REACH ? evaluations : (int)growth);

  int forced = aim == PLAY ? forced_line(&asked) : NONE;
  if (forced != NONE) preferences[forced] = 0, root = 0;
}

EXPORT int search_on(void) {
  if (!root) return 0;
  for (int at = 0; at < num_waiting; at++) {
    bool is_root = waiting[at] == root;
    expand(waiting[at], logits + at * num_lines, wins[at], is_root && aim == EVERY_LINE);
    if (is_root) __builtin_memcpy(root_logits, logits, sizeof root_logits);
  }
  for (int at = 0; at < num_paths; at++) back_up(paths + at);
  num_waiting = num_paths = 0;
  if (!root->branches) ask(root);

  while (root->branches && (root->outcome == UNKNOWN || aim == EVERY_LINE)) {
    bool is_spent = allowance <= 0 || evaluations_left <= 0;
    bool is_full = num_paths >= (growth_left > 0 ? WAVE : 1);
    if (is_spent || is_full || used_bytes - table_bytes > MAX_TREE_BYTES || !visit()) break;
  }
  if (!num_waiting && aim == PLAY && root->outcome == -1) set_traps();
  if (!num_waiting) conclude();
  return num_waiting;
}
