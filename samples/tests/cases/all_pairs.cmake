sample_test(matrix_multiply Multiplies 0
  "c.0, 0. = 269 c.69, 32. = 275 .* node 35 costs 35 .* node 62 costs 24"
  --rows 70 --depth 45 --columns 33)
sample_test(matrix_multiply TakesNoDepth 0 "c.0, 1. = 0 .* node 0 costs 0"
  --rows 1 --depth 0 --columns 2)

# The figures come from a separate implementation in double precision.
sample_test(nbody KeepsEnergy 0 "-0.4848[78] before, -0.4848[78] after .* at 0.1325, 0.9770"
  --stars 101 --steps 20)
sample_test(nbody MovesOneStar 0 "0.25000 before, 0.25000 after .* at 0.7071, 0.0707"
  --stars 1 --steps 10)
sample_test(nbody RefusesNoSoftening 1 "--softening must be above 0" --softening 0)
