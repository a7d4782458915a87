"""What kernels stand on: graphs as arrays, prices, sets of bits and the compiler's decorators."""
