# @package _global_
# The whole pipeline in about seven minutes on two cores: the schema's own values.
