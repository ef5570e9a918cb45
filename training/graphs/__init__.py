"""Acting and learning on a GPU: at a few fixed shapes, replayed as CUDA graphs."""
