// The board that the host has set, and the rules for one position on it.

#pragma once
#include <stdbool.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

enum {
  MAX_LINES = 180,
  OUTSIDE = 81,  // numbered after the boxes of the largest board
  NONE = -1,
};

typedef struct {
  uint8_t drawn[MAX_LINES];
  int lead;  // the mover's
} Position;

static int num_lines, num_boxes;
static uint8_t line_boxes[MAX_LINES][2];

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }
static int sign(int number) { return (number > 0) - (number < 0); }

// Horizontal lines come first, row by row, and then vertical ones.
EXPORT void set_board(int rows, int cols) {
  num_lines = 0;
  num_boxes = rows * cols;
  for (int row = 0; row <= rows; row++) {
    for (int col = 0; col < cols; col++, num_lines++) {
      line_boxes[num_lines][0] = row > 0 ? (row - 1) * cols + col : OUTSIDE;
      line_boxes[num_lines][1] = row < rows ? row * cols + col : OUTSIDE;
    }
  }
  for (int row = 0; row < rows; row++) {
    for (int col = 0; col <= cols; col++, num_lines++) {
      line_boxes[num_lines][0] = col > 0 ? row * cols + col - 1 : OUTSIDE;
      line_boxes[num_lines][1] = col < cols ? row * cols + col : OUTSIDE;
    }
  }
}

static int count_free(const Position *position) {
  int count = 0;
  for (int line = 0; line < num_lines; line++) count += !position->drawn[line];
  return count;
}

// For each box, how many of its lines are free, and the sum of their numbers.
typedef struct {
  uint8_t free[OUTSIDE + 1];
  uint16_t way_out[OUTSIDE + 1];
} Sides;

static Sides survey(const Position *position) {
  Sides sides = {0};
  for (int line = 0; line < num_lines; line++) {
    for (int end = 0; end < 2 && !position->drawn[line]; end++) {
      sides.free[line_boxes[line][end]]++;
      sides.way_out[line_boxes[line][end]] += line;
    }
  }
  sides.free[OUTSIDE] = 0;
  return sides;
}

// Returns the boxes that the line claims. With none, it is the other player's turn.
static int draw_line(Position *position, int line) {
  Sides sides = survey(position);
  int boxes = (sides.free[line_boxes[line][0]] == 1) + (sides.free[line_boxes[line][1]] == 1);
  position->drawn[line] = 1;
  position->lead = boxes ? position->lead + boxes : -position->lead;
  return boxes;
}

// A capture that keeps any chance to double-deal, so that exact play always allows it; or NONE.
static int forced_line(const Position *position) {
  Sides sides = survey(position);
  for (int first = 0; first < num_boxes; first++) {
    if (sides.free[first] != 1) continue;
    int box = first, line = sides.way_out[first], boxes = 1;
    for (;; boxes++) {
      box ^= line_boxes[line][0] ^ line_boxes[line][1];
      if (sides.free[box] != 2) break;
      line = sides.way_out[box] - line;
    }
    // Only the last two of a chain, or the last four of a loop, may be worth declining.
    if (boxes != (sides.free[box] == 1 ? 3 : 2)) return sides.way_out[first];
  }
  return NONE;
}

// Draw a line, and then every forced capture. Returns whether the same player is then to move.
static bool play_on(Position *position, int line) {
  bool is_same_mover = draw_line(position, line) > 0;
  while ((line = forced_line(position)) != NONE) draw_line(position, line);
  return is_same_mover;
}
