# @package _global_
# A larger network, trained for an hour, and a ladder measured closely enough to ship.
default_minutes: 60
checkpoint_growth: 1.05
save_seconds: 120
network:
  width: 96
  layers: 6
  global_width: 64
ppo:
  games: 512
  minibatch: 1024
  learning_rate: 5e-3
  final_learning_rate: 2e-5
  opening_share: 0.75
teacher:
  work: 16000
  lessons_per_move: 2
  memory: 1000000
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
