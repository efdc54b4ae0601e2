import math

width = 2 * 8
rate = math.floor(2.5) / 10
