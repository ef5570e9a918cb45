#!/usr/bin/env bash
# Makes the four shipped ladders in new/, and their bundles in bundles/. README.md explains the steps.
# Run it in an empty directory inside a git checkout.
set -eu

# Orion
mkdir old && git -C "$(git rev-parse --show-toplevel)" archive 7818264:checkpoints | tar -x -C old
doublecross train out=champion preset=full init=old:orion seed=4800 steps=40e6 \
    ppo.learning_rate=8e-4 ppo.first_games=128

harden() {   # train orionN from the Orion before it, against all the attackers so far; then probe it
    n=$1 init=$2; shift 2
    attackers=$(find . -path './probe*/attacker-?' | sort | xargs -r printf '%s,temperature=0,')
    doublecross train out=orion$n preset=full init=$init seed=$((4811 + n)) ppo.first_games=128 \
        opponents.fixed="${attackers}mirror" teacher.weight=0.7 ppo.opening_entropy=0.5 "$@"
    doublecross probe orion$n --out probe$n --seed $((4811 + n))
}
harden 1 champion steps=3e6 ppo.learning_rate=5e-4 other_boards_share=0.35
harden 2 orion1 steps=4e6 ppo.learning_rate=4e-4 teacher.work=8000 teacher.lessons_per_move=1 \
    opponents.fixed_share=0.5 ppo.opening_share=0.2
harden 3 orion2 steps=12e6 ppo.learning_rate=4e-4 teacher.work=8000 teacher.lessons_per_move=1 \
    opponents.fixed_share=0.4 ppo.opening_share=0.3 other_boards_share=0.35
harden 4 orion3 steps=8e6 ppo.learning_rate=3e-4 teacher.work=12000 teacher.lessons_per_move=1 \
    opponents.fixed_share=0.3 ppo.opening_share=0.3 other_boards_share=0.3 teacher.weight=1 \
    ppo.opening_entropy=0.35

# The candidates for the other levels
doublecross train out=runs/5x5 seed=4801 steps=14e6 'other_boards=[4x4,7x7,9x9]'
for each in 3x3:2e6 7x7:6e6 9x9:6e6; do   # for the run and its curriculum; this ladder is not used
    doublecross pipeline out=runs/${each%:*} board=${each%:*} steps=${each#*:} seed=4801 \
        ladder.names=Low,High ladder.rating_games=100
done

# The ladders
ladder() { out=new/$1; shift; doublecross ladder --out $out "$@"; }
ladder 5x5 --from old --board 5x5 --games 2000 --seed 4807 --replace orion=orion4 \
    --replace lyra=runs/5x5@490692 --replace rigel=runs/5x5@8742388
ladder 3x3 runs/3x3 --games 1000 --seed 4804
ladder 3x3 --board 3x3 --games 2000 --seed 4807 --replace orion=orion4,temperature=0.9
ladder 7x7 runs/7x7 --seed 4804
ladder 7x7 --seed 4805 --replace orion=champion
ladder 7x7 runs/7x7 --seed 4806 --retune lyra --retune rigel
ladder 7x7 --board 7x7 --games 1000 --seed 4807 --replace orion=orion4
ladder 9x9 runs/9x9 --seed 4804
ladder 9x9 runs/9x9 --seed 4806 --replace orion=champion --retune lyra --retune rigel
ladder 9x9 --games 400 --seed 4816 --replace orion=orion4
doublecross export new --out bundles
