"""CTC word beam search. It needs no torch, and Numba compiles its loops on first use."""
