_base_ = ["base.py"]
_base_.model.head.size = 3
model = dict(head=dict(width={{_base_.width}}), neck=dict(_delete_=True, b=2))
