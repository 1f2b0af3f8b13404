"""Dense linear algebra for kernels, on matrices too small to repay a call to BLAS."""
