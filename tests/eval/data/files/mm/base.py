width = 4
model = dict(type="Net", head=dict(type="Linear", size=1), neck=dict(a=1), blocks=[dict(k=1)])
