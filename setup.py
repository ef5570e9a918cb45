"""Installs each folder of source under `doublecross`. Everything else is in pyproject.toml."""

from setuptools import find_packages, setup

found = [*find_packages(exclude=["*doublecross_runtime"]), "export.javascript"]
setup(
    packages=[f"doublecross.{name}" for name in found],
    package_dir={f"doublecross.{name}": name for name in found if "." not in name},
)
