# @package _global_
# Every stage in a minute or two. It shows that things work; its bots and ratings are rough.
default_minutes: 0.25
evaluation:
  games: 20
curriculum:
  games: 1000
ladder:
  survey_games: 16
  tuning_games: 40
  rating_games: 32
  shortlist: 1
  refinements: 2
