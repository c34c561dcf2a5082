# Writes OUTPUT, which defines what page.h declares, from the files in SOURCES.
foreach(source IN LISTS SOURCES)
  file(READ "${source}" text)
  get_filename_component(suffix "${source}" LAST_EXT)
  string(APPEND "joined${suffix}" "${text}")
endforeach()
# A page in one file cannot import, so its modules become one, and their top-level names must differ.
string(REGEX REPLACE "import {[^}]*} from \"[^\"]*\";\n" "" joined.js "${joined.js}")
file(WRITE "${OUTPUT}" "#include \"render/export/report/page.h\"

const opdiff::ReportPage opdiff::kReportPage{
    R\"page(${joined.html})page\", R\"page(${joined.css})page\", R\"page(${joined.js})page\"};
")
