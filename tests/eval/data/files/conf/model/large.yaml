defaults:
  - base
  - _self_
width: 64
act: gelu
