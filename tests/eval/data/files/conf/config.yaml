defaults:
  - model: small
  - optim@training.optim: sgd
  - optional extra: absent
  - override hydra/job_logging: disabled
  - _self_
width: 4
model:
  depth: 2
