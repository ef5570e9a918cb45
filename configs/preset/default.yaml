# @package _global_
# Three minutes of training, and a first ladder: the schema's own values.
