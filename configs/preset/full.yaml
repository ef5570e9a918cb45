# @package _global_
# A larger network, trained for an hour, and a ladder measured closely enough to ship.
default_minutes: 60
checkpoint_growth: 1.05
network:
  width: 48
  layers: 4
evaluation:
  games: 400
  every_steps: 500000
ladder:
  survey_games: 500
  tuning_games: 1500
  rating_games: 2000
  shortlist: 6
  refinements: 5
