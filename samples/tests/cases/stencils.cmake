# picture_test(SAMPLE CASE PATTERN PICTURE_PATTERN REFERENCE [ARGUMENT...]) runs a sample, and then
# image_stats on the picture that it wrote, against the image REFERENCE unless that is empty.
function(picture_test sample case pattern picture_pattern reference)
  set(picture ${CMAKE_CURRENT_BINARY_DIR}/${sample}-${case}.png)
  sample_test(${sample} ${case} 0 "${pattern}" --output ${picture} ${ARGN})
  sample_test(image_stats ${sample}.${case} 0 "${picture_pattern}" ${picture} ${reference})
  set_tests_properties(Samples.${sample}.${case} PROPERTIES FIXTURES_SETUP ${sample}.${case})
  set_tests_properties(Samples.image_stats.${sample}.${case} PROPERTIES
    FIXTURES_REQUIRED ${sample}.${case})
endfunction()

# shapes.pgm has a disc that fades to the right, and a faint square. shapes_blurred.pgm and
# shapes_edges.pgm come from separate implementations. The disc's faint side is an edge only because
# it joins the strong side.
picture_test(gaussian_blur Blurs "48 x 24" "grey .* PSNR: infinite" shapes_blurred.pgm
  shapes.pgm --sigma 1.5)
picture_test(gaussian_blur ScalesSixteenBits "3 x 2" "0 to 255, grey mean: 6(5.[5-9]|6.[0-1])" ""
  deep.png --sigma 1.5)
picture_test(gaussian_blur ReachesPastTheImage "3 x 1" "minimum: 85.000 maximum: 85.000"
  "" colour.png --sigma 20)
sample_test(gaussian_blur RefusesBadSigma 2 "--sigma must be above 0" shapes.pgm --sigma 0)
sample_test(gaussian_blur RefusesCutOffFile 1 "the file is cut off" cut.png)

picture_test(canny FindsEdges "edge pixels: 62 " "PSNR: infinite" shapes_edges.pgm shapes.pgm)
picture_test(canny KeepsOnlyStrongEdges "edge pixels: 48 " "mean: 10.625" "" shapes.pgm --low 8)
picture_test(canny TakesOneRow "3 x 1 edge pixels: 0 " "maximum: 0.000" "" colour.png --high 200)
sample_test(canny RefusesSwappedLimits 2 "--low <= --high" shapes.pgm --low 9 --high 2)

# No heat is lost, and the centre of an endless plate would have 100 erf(25 / sqrt(800))^2 = 62.20.
picture_test(heat Spreads "mean 11.111, hottest 100.000 after: mean 11.111, hottest 62.(1|2)"
  "150 x 150, 0 to 255, colour .* maximum: 255.000" "" --side 150 --steps 1000)
sample_test(heat RefusesUnstableRate 2 "--rate must be from 0 to 0.25" --rate 0.3)

# The R-pentomino is known to settle at 116 cells after 1,103 generations. A glider is back in its
# place after it has crossed the torus.
picture_test(game_of_life Settles "1103 generations: 116 " "640 x 600.* mean: 0.077" ""
  --width 640 --generations 1103 --pattern .OO/OO./.O.)
picture_test(game_of_life WrapsAround "generations: 5 " "PSNR: infinite" glider.pgm
  --width 6 --height 6 --generations 24 --pattern .O./..O/OOO)
picture_test(game_of_life StartsAtRandom "generations: 1(6[7-9]|70)... " "maximum: 255.000" ""
  --generations 0)
sample_test(game_of_life RefusesOtherLetters 2 "may hold only O, . and /" --pattern OXO)
sample_test(game_of_life RefusesLargePattern 2 "larger than the world" --width 2 --pattern OOO)
