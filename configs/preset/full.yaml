# @package _global_
# A larger network that learns the whole game, and a ladder measured closely enough to ship.
default_minutes: 180
checkpoint_growth: 1.05
save_seconds: 120
other_boards: [4x4, 7x7, 9x9]
network:
  width: 96
  layers: 6
  global_width: 64
ppo:
  minibatch: 1024
  learning_rate: 1.2e-3
  final_learning_rate: 2e-5
  clip: 0.3
  final_entropy: 0.04
  opening_share: 0.45
  shortest_opening: 0.2
  longest_opening: 0.42
  opening_fade: 0
  varied_opening: 0.27
teacher:
  work: 16000
  exact_lines: 35
  search_moves: 5
  lessons_per_move: 2
  fade: 0
  basics: 2
  memory: 300000
opponents:
  fixed: [mirror]
  pool_size: 1
evaluation:
  games: 400
  every_steps: 500000
curriculum:
  games: 12000
ladder:
  survey_games: 500
  tuning_games: 1500
  rating_games: 2000
  shortlist: 6
  refinements: 5
