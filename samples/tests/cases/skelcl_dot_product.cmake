sample_test(skelcl_dot_product Computes 0 "dot product: 2999998 kernel")
sample_test(skelcl_dot_product TakesNoElements 0 "dot product: 0 kernel" --size 0)

# One launch on each device, and one that joins their totals.
sample_test(skelcl_dot_product FusesOnThreeDevices 0 "dot product: 298 kernel launches: 4 "
            --size 100 --devices 3)
set_tests_properties(Samples.skelcl_dot_product.FusesOnThreeDevices PROPERTIES
  ENVIRONMENT "OSSICLE_DEVICES=cpu,cpu,cpu")
