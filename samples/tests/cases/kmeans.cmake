ossicle_python_test(Samples.kmeans.AgreesWithNumPy ${CMAKE_CURRENT_LIST_DIR}/../kmeans_test.py
  KMEANS=$<TARGET_FILE:kmeans>)
set_tests_properties(Samples.kmeans.AgreesWithNumPy PROPERTIES LABELS samples)

sample_test(kmeans RefusesEmptyFile 1 "empty.txt.*empty" ../texts/empty.txt)
sample_test(kmeans RefusesOtherFile 1 "grey.png.*not a .npy file" grey.png)
sample_test(kmeans RefusesNoClusters 2 "--clusters needs a whole number of at least 1"
  --clusters 0 grey.png)
