# Turns the manual's pages into programs. README.md, beside this file, describes the marks.
#
#   awk -v out=FOLDER -v features='mpi vdb' -f extract.awk PAGE...
#
# Each block becomes the file PAGE-LINE in the folder. The fragments of C++ become fragments.cpp,
# with one function a page, and PAGE.steps lists what check.sh has to do for a page.

function complain(text) {
  print path ":" FNR ": " text > "/dev/stderr"
  status = 1
}

function step(text) { print text > (out "/" page ".steps") }

function store(name, text) {
  printf "%s", text >> (out "/" name)
  close(out "/" name)
}

function place(line) { return "#line " line " \"" path "\"\n" }

# A fragment sees the names of those before it, and may use them again. What cannot stand in a
# function moves out of it.
function add_fragment(first, text,    lines, count, i, in_struct) {
  body = body "{\n" place(first)
  closers = closers "}"
  count = split(text, lines, "\n")
  for (i = 1; i < count; ++i) {
    if (lines[i] ~ /^#include/) {
      includes = includes lines[i] "\n"
    } else if (in_struct || lines[i] ~ /^(struct |OSSICLE_STRUCT\()/) {
      types = types place(first + i - 1) lines[i] "\n"
      in_struct = in_struct ? lines[i] !~ /^};/ : lines[i] ~ /[{]$/
    } else {
      body = body lines[i]
    }
    body = body "\n"
  }
}

# In a console block, `$ ` begins a command, and the other lines are what it prints.
function add_console(name, text,    lines, count, i, continued) {
  count = split(text, lines, "\n")
  for (i = 1; i < count; ++i) {
    if (sub(/^[$] /, "", lines[i]) || continued) {
      store(name, lines[i] "\n")
      continued = lines[i] ~ /\\$/
    } else {
      store(name ".expected", lines[i] "\n")
    }
  }
}

function add_block(language, first, text, hidden,    name) {
  name = page "-" first
  if (file != "") {
    store(name ".file", text)
    step("save " name ".file '" file "'")
  }
  if (excused || lacking) {
    if (!hidden && language ~ /^(cpp|sh|console)$/) step("skip " name)
  } else if (language == "output") {
    if (last == "") complain("this output follows no example that is run")
    store(last ".expected", text)
  } else if (language == "cpp" && text ~ /(^|\n)int main\(/) {
    store(name ".cpp", place(first) text)
    step("program " name)
    last = name
  } else if (language == "cpp") {
    add_fragment(first, text)
    last = page
  } else if (language ~ /^(sh|console)$/ && (hidden || wanted || text ~ calls_command)) {
    if (language == "sh") store(name, text)
    else add_console(name, text)
    step("commands " name)
    last = name
  } else if (language ~ /^(c[+][+]|cxx|cc|hpp|bash|shell)$/) {
    complain("call the language cpp or sh, so that the example is run")
  } else {
    last = ""
  }
  excused = wanted = 0
  file = ""
}

function end_page() {
  if (page == "") return
  if (fence != "") complain("a block is not closed")
  if (body != "") {
    pages = pages "namespace page_" page " {\n" types "void run() {\n" body closers "}\n"
    pages = pages "const manual::Page page(\"" page "\", run);\n}\n"
    step("fragments " page)
  }
  close(out "/" page ".steps")
}

BEGIN { calls_command = "(^|\n)([$] )?([A-Z_]+=[^ ]* +)*ossicle[ -]" }

FNR == 1 {
  end_page()
  path = page = FILENAME
  sub(/.*\//, "", page)
  sub(/[.]md$/, "", page)
  gsub(/[^A-Za-z0-9]/, "_", page)
  body = closers = types = last = fence = file = ""
  excused = wanted = lacking = 0
}

fence != "" && $0 ~ fence {
  add_block(language, first, text, fence == "^-->$")
  fence = ""
  next
}
fence != "" {
  text = text $0 "\n"
  next
}

/^ *```/ || /^<!-- [a-z]+$/ {
  fence = /^</ ? "^-->$" : "^ *```$"
  language = $NF
  sub(/^```/, "", language)
  first = FNR + 1
  text = ""
  next
}

/^<!-- .* -->$/ {
  mark = $2
  rest = substr($0, length($2) + 7, length($0) - length($2) - 10)
  if (mark ~ /^(cpp|sh)$/) add_block(mark, FNR, rest "\n", 1)
  else if (mark == "file") file = rest
  else if (mark == "run") wanted = 1
  else if (mark == "not" && rest ~ /^run: ./) excused = 1
  else if (mark == "needs" && !index(" " features " ", " " rest " ")) lacking = 1
  else if (mark == "needs" && rest == "mpi") step("on_ranks")
  else if (mark != "needs") complain("unknown mark")
}

END {
  end_page()
  if (pages != "") store("fragments.cpp", "#include \"manual/examples.hpp\"\n" includes pages)
  exit status
}
