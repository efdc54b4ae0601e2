defaults:
  - base
width: ${width}
depth: 1
