# é
base: &base {width: 4, act: relu}
net:
  <<: *base
  width: 8
same: *base
