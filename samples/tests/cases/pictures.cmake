# The set's area is about 1.507; a limit on the iterations adds a little.
set(picture ${CMAKE_CURRENT_BINARY_DIR}/mandelbrot-test.png)
sample_test(mandelbrot Draws 0 "in view: 1.5[0-2]" --width 401 --height 300 --output ${picture})
sample_test(mandelbrot ReportsBadPath 1 "cannot write missing/a.png"
  --width 8 --height 8 --output missing/a.png)
sample_test(image_stats ReadsMandelbrot 0 "401 x 300, 0 to 255, colour .* minimum: 0.000"
  ${picture})
set_tests_properties(Samples.mandelbrot.Draws PROPERTIES FIXTURES_SETUP mandelbrot)
set_tests_properties(Samples.image_stats.ReadsMandelbrot PROPERTIES FIXTURES_REQUIRED mandelbrot)

# grey.png is 10 20 30 / 40 50 250; colour.png is red, green and blue with differing alpha;
# deep.png and deep.pgm are 258 1000 65535 / 4660 7 30000; halves.jpg is half 64 and half 192;
# ten_bit.ppm is white and (100, 200, 300).
set(deep "0 to 65535, grey mean: 16910.000 minimum: 7.000 maximum: 65535.000")
sample_test(image_stats Grey 0 "grey mean: 66.667 minimum: 10.000 maximum: 250.000" grey.png)
sample_test(image_stats Colour 0 "colour mean: 85.000 minimum: 29.070 maximum: 149.685" colour.png)
sample_test(image_stats DeepPng 0 "${deep}" deep.png)
sample_test(image_stats DeepPgm 0 "${deep} PSNR: infinite" deep.pgm deep.png)
sample_test(image_stats TenBits 0 "0 to 1023, colour mean: 602.250 minimum: 181.500" ten_bit.ppm)
sample_test(image_stats Jpeg 0 "mean: 128.000 minimum: 64.000 maximum: 192.000" halves.jpg)
sample_test(image_stats DeepTiff 0 "${deep} PSNR: infinite" deep.tif deep.png)
# upright.pgm is 16 x 32, with a quarter each of 32, 96, 160 and 224. The others store it sideways.
foreach(type jpg tif)
  sample_test(image_stats TurnsUpright.${type} 0 "16 x 32.* PSNR: infinite" turned.${type} upright.pgm)
endforeach()
sample_test(image_stats Psnr 0 "PSNR: 41.933 dB" grey.png plain.pgm)
sample_test(image_stats DeepPsnr 0 "PSNR: 6.936 dB" deep.png dark.pgm)
sample_test(image_stats NeedsFile 2 "IMAGE is missing")
sample_test(image_stats RefusesMissingFile 1 "cannot read missing.png" missing.png)
sample_test(image_stats RefusesOtherFile 1 "not a PNG, JPEG, TIFF or Netpbm" ../tests.cmake)
sample_test(image_stats RefusesDamagedPng 1 "damaged.png: .* damaged" damaged.png)
sample_test(image_stats RefusesOtherSize 1 "do not match.* 3 x 2.* 3 x 1" grey.png colour.png)
sample_test(image_stats RefusesOtherRange 1 "do not match.* 255.* 65535" grey.png deep.png)
foreach(type jpg pgm png tif)
  sample_test(image_stats RefusesCutOff.${type} 1 "cut.${type}: the file is cut off" cut.${type})
endforeach()
sample_test(image_stats RefusesAStack 1 "it holds 2 pictures" stack.tif)

add_test(NAME Samples.Files
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/../files.sh $<TARGET_FILE:image_stats>
          $<TARGET_FILE:gaussian_blur> ${CMAKE_CURRENT_LIST_DIR}/../images)
set_tests_properties(Samples.Files PROPERTIES LABELS samples TIMEOUT 300)
