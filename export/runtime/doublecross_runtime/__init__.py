"""Plays the bots of a bundle, with onnxruntime, wasmtime and numpy alone."""

from .export.runtime import Bot, Bundle, BundleError, MoveError, load_bundle

__all__ = ["Bot", "Bundle", "BundleError", "MoveError", "load_bundle"]
