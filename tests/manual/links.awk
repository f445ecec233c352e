# Fails on a link to a file or heading that is not there, and on a page that the README leaves out.
#
#   awk -f links.awk README.md docs/*.md

function complain(text) {
  print text > "/dev/stderr"
  status = 1
}

# As GitHub names a heading.
function anchor(heading) {
  sub(/^#+ +/, "", heading)
  gsub(/[^A-Za-z0-9 _-]/, "", heading)
  gsub(/ /, "-", heading)
  return tolower(heading)
}

FNR == 1 {
  pages[FILENAME]
  folder = FILENAME
  sub(/[^\/]*$/, "", folder)
}

/^ *```/ { in_code = !in_code }
in_code { next }

/^#+ / { headings[FILENAME "#" anchor($0)] }

{
  line = $0
  gsub(/`[^`]*`/, "", line)
  for (; match(line, /[]][(][^)]*[)]/); line = substr(line, RSTART + RLENGTH)) {
    target = substr(line, RSTART + 2, RLENGTH - 3)
    if (target ~ /^[a-z]+:/) continue
    target = (target ~ /^#/ ? FILENAME : folder) target
    sub(/^[^\/]+\/[.][.]\//, "", target)
    links[target] = FILENAME ":" FNR
    if (FILENAME == "README.md") listed[target]
  }
}

END {
  for (target in links) {
    missing = target ~ /#/ ? !(target in headings) : system("test -e '" target "'")
    if (missing) complain(links[target] ": there is no " target)
  }
  for (page in pages) {
    if (page != "README.md" && !(page in listed)) complain("README.md does not link to " page)
  }
  exit status
}
