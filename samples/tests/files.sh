#!/usr/bin/env bash
# files.sh IMAGE_STATS GAUSSIAN_BLUR IMAGES: checks how samples read images and name their files.
set -euxo pipefail
stats=$1 blur=$2
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cp "$3/grey.png" "$folder"
cd "$folder"

fails() { # MESSAGE COMMAND...
  local before status=0 errors
  before=$(find . -type f -exec cksum {} + | sort)
  errors=$("${@:2}" 2>&1) || status=$?
  [[ $status == [12] && $errors == *"$1"* ]]
  [[ $(find . -type f -exec cksum {} + | sort) == "$before" ]]
}
reads() { # BYTES PATTERN
  printf '%b' "$1" >in.pnm
  [[ $("$stats" in.pnm | xargs) =~ $2 ]]
}
refuses() { # BYTES MESSAGE
  printf '%b' "$1" >in.pnm
  fails "$2" "$stats" in.pnm
}

ten_and_twenty="minimum: 10.000 maximum: 20.000"
reads 'P2 2 1 255 10 20' "$ten_and_twenty"
reads 'P2\r\n# two\r\n# lines\r\n2 1\r\n100\r\n10 20\r\n' "0 to 100, .* $ten_and_twenty"
reads 'P5 2 1 255\n\x0a\x14' "$ten_and_twenty"
reads 'P5 2 1 1000\n\x00\x0a\x00\x14' "0 to 1000, .* $ten_and_twenty"
reads 'P1 2 1 0 1\n' "minimum: 0.000 maximum: 255.000"
refuses 'P5\r\n2 1\r\n255\r\n\x0a\x14' "Windows line end"
refuses 'P5 2 1 255\n\x0a' "cut off"
refuses 'P2 2 2 255 10 20 30' "cut off"
refuses 'P2 2 1 255 10 -20' "not a whole number"
refuses 'P5 2 1 100\n\x0a\xf0' "above white"
refuses '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>' "not a PNG"

# Image libraries read a meaning into such names.
"$blur" grey.png --output plain.png
for name in 'png:x' 'a[0]' '@list' 'a%d*'; do
  cp grey.png "$name"
  "$blur" "$name" --output "$name.out"
  cmp "$name.out" plain.png
done

ln -s grey.png link.png
fails "will not overwrite the input grey.png" "$blur" grey.png --output ./grey.png
fails "will not overwrite the input grey.png" "$blur" grey.png --output link.png
fails "its name says .jpg" "$blur" grey.png --output out.jpg
into_a_full_disk() { "$@" >/dev/full; }
fails "standard output" into_a_full_disk "$blur" grey.png --sigma 0.5 --output plain.png

echo old >log
"$blur" grey.png --output /dev/fd/3 3>>log
cmp log <(echo old && cat plain.png)
