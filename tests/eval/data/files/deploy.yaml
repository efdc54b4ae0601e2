HEAD:
  KIND: linear
  SIZES: (1, 2)
  RATE: 1e-2
