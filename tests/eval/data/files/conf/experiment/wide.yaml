# @package _global_
defaults:
  - override /model: large
width: 5
