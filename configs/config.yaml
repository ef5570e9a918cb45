defaults:
  - schema
  - preset: default
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none
  - _self_

hydra:
  output_subdir: null
  sweep:
    dir: ${out}
    subdir: ${job_directory:${hydra.job.override_dirname}}
  job:
    chdir: false
    config:
      override_dirname:
        exclude_keys: [out]
  help:
    template: |
      usage: doublecross train|pipeline [KEY=VALUE ...] [-m] [--json]

      train runs self-play PPO in out=DIR; the same out again resumes.
      pipeline goes on to train the lower levels, and write DIR/ladder and DIR/bundle.

        preset=NAME   smoke, default or full
        minutes=M     bound the training by time,
        steps=N       or by lines drawn in training games
        init=SPEC     start from a checkpoint or a bot, as in init=orion
        imitate.games=FILE   learn to play as the people in these games do
        imitate.agent=SPEC   learn to play as this agent does
        -m            sweep over values, as in seed=1,2,3
        --json        print the result as one JSON document

      The keys and their values. An unset network key is that of the run or of init;
      a new network has width 48, 3 layers, global_width 48 and architecture win-graph.

      $CONFIG
