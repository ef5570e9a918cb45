# @package _global_
# The whole pipeline in about five minutes on two cores: the schema's own values.
