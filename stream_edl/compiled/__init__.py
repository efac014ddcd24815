"""Machine code: how a function becomes a kernel, and the vector operations that kernels use."""
