"""Exact values and the tree search: C, compiled to WebAssembly, which every runtime shares."""
