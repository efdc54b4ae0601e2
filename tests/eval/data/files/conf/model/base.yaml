act: relu
rate: 1e-1
