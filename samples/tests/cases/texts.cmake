file(GLOB manual ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(case AgreesWithUniq AgreesOnThreeDevices)
  add_test(NAME Samples.word_count.${case}
    COMMAND ${CMAKE_CURRENT_LIST_DIR}/../word_count.sh $<TARGET_FILE:word_count> ${manual}
            ${CMAKE_CURRENT_LIST_DIR}/../texts/words.txt)
  set_tests_properties(Samples.word_count.${case} PROPERTIES LABELS samples TIMEOUT 120)
endforeach()
set_tests_properties(Samples.word_count.AgreesOnThreeDevices PROPERTIES
  ENVIRONMENT OSSICLE_DEVICES=cpu,cpu,cpu)

set(top "^13 words, 9 different +4 the +2 and +1 The +1 ca +1 café +1 café, $")
sample_test(word_count ListsTheTop 0 "${top}" --top 6 ../texts/words.txt)
sample_test(word_count ReadsUtf16 0 "${top}" --top 6 ../texts/words_utf16.txt)
sample_test(word_count TakesNoWords 0 "^0 words, 0 different $" ../texts/empty.txt)
sample_test(word_count RefusesCutOffUtf16 1 "cannot be read as UTF-16" ../texts/words_cut.txt)
sample_test(word_count RefusesOtherFile 1 "grey.png: not text" grey.png)

# The ranks come from a separate implementation in double precision.
sample_test(pagerank Ranks 0
  "^11 nodes, 17 edges 3.8440e-01 B 3.4291e-01 C 8.088.e-02 E .* 3.278.e-02 A 1.6169e-02 G"
  --top 0 ../texts/web.txt)
sample_test(pagerank TakesDamping 0 "edges 2.2843e-01 B $" --top 1 --damping 0.5 ../texts/web.txt)
sample_test(pagerank ReadsSpreadsheet 0
  "line 1 is taken as a header 3 nodes, 2 edges 5.7447e-01 a .b. 2.1277e-01 Oslo. Norway .* New York"
  ../texts/export.csv)
sample_test(pagerank FindsHeaderAboveNumbers 0 "2 nodes, 2 edges 5.0000e-01 1" ../texts/numbers.tsv)
sample_test(pagerank FollowsTheHeader 0 "edges 5.7447e-01 2 " ../texts/reversed.csv)
sample_test(pagerank SkipsTitle 0 "3 nodes, 3 edges 3.3333e-01 1" --skip 2 ../texts/titled.csv)
sample_test(pagerank RefusesTitle 1 "line 1: 'Links' is not two nodes.*--skip" ../texts/titled.csv)
sample_test(pagerank AsksAboutAHeader 1 "line 1: 'user,follows' may be a header.*--skip 1.*--skip 0"
  ../texts/follows.csv)
sample_test(pagerank IsToldOfAHeader 0 "^2 nodes, 1 edges 6.4912e-01 bob" --skip 1 ../texts/follows.csv)
sample_test(pagerank IsToldOfAnEdge 0 "^4 nodes, 2 edges" --skip 0 ../texts/follows.csv)

# All hold one graph, in which node 1 leads to 3 three times as often as to 2. NetworkX agrees.
set(weighted "3 nodes, 4 edges 4.864.e-01 1 3.601.e-01 3 1.533.e-01 2")
foreach(file weighted.txt attributes.txt weight_column.csv)
  sample_test(pagerank Weighs.${file} 0 "${weighted}" ../texts/${file})
endforeach()
sample_test(pagerank AsksAboutWholeNumbers 1 "line 1: '1 2 1' has a third column.*--weights yes"
  ../texts/counted.txt)
sample_test(pagerank IsToldOfWeights 0 "${weighted}" --weights yes ../texts/counted.txt)
sample_test(pagerank IgnoresWeights 0 "4.864.e-01 1 2.567.e-01 2 2.567.e-01 3"
  --weights no ../texts/counted.txt)
sample_test(pagerank RefusesANegativeWeight 1 "line 2: .* has the weight '-0.5'" ../texts/negative.txt)
sample_test(pagerank RefusesEmptyFile 1 "there are no edges" ../texts/empty.txt)
sample_test(pagerank RefusesBadDamping 2 "--damping must be" --damping 1 ../texts/web.txt)
