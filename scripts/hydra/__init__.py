"""From KEY=VALUE arguments and YAML files to configs, and sweeps over them."""
