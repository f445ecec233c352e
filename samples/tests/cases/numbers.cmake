sample_test(saxpy Computes 0 "y.0. = 1 y.500000. = 1250001 y.999999. = 2499998.5")
sample_test(saxpy TakesOptions 0 "y.3. = -5 y.6. = -11" --size 7 --a=-2)
sample_test(saxpy ShowsHelp 0 "--size N +number of elements .default: 1000000" --help)
sample_test(saxpy RefusesBadNumber 2 "--size needs a whole number of at least 1" --size -3)
sample_test(saxpy RefusesMissingValue 2 "--size needs a value" --size)
sample_test(saxpy RefusesUnknownOption 2 "unknown option '--sise'" --sise 3)

sample_test(dot_product Computes 0 "dot product: 2999998 kernel")
sample_test(dot_product TakesNoElements 0 "dot product: 0 kernel" --size 0)

# The exact solution has 0.0736713 at the centre.
sample_test(conjugate_gradient Solves 0 "centre: 0.0736[67]" --side 127)
sample_test(conjugate_gradient SolvesOnePoint 0 "centre: 0.062500" --side 1)
sample_test(conjugate_gradient ReportsFailure 1 "no convergence in 3 iterations" --iterations 3)

# The count comes from a separate implementation of Philox4x32-10.
foreach(case Counts CountsOnThreeDevices)
  sample_test(monte_carlo ${case} 0 "^78612 of 100003 points" --points 100003 --seed 7)
endforeach()
set_tests_properties(Samples.monte_carlo.CountsOnThreeDevices PROPERTIES
  ENVIRONMENT "OSSICLE_DEVICES=cpu,cpu,cpu;OSSICLE_TREAT_AS=gpu")
