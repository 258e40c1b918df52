# Reads what "llvm-pdbutil dump" prints for -section-headers, -files, -l, -il, -types, -ids and
# -symbols, in that order. Prints a line for each byte of each procedure for which anything is known:
#
#     RVA <tab> PROCEDURE <tab> FILE (MD5: DIGEST):LINE [<tab> INLINEE <tab> FILE (MD5: DIGEST):LINE]...
#
# llvm-pdbutil decodes all the records. This only marks each byte with the ranges that it prints.

function hex(text,    value, i) {
    sub(/^0x/, "", text)
    for (i = 1; i <= length(text); i++)
        value = value * 16 + index("0123456789ABCDEF", substr(text, i, 1)) - 1
    return value + 0
}

function after(marker) { return substr($0, index($0, marker) + length(marker)) }
function quoted(    text) { text = after("`"); sub(/`$/, "", text); return text }

function full_name(id,    scope, last) {
    scope = id in class_of ? type_name[class_of[id]] : string[scope_of[id]]
    last = scope
    sub(/.*::/, "", last)
    if (own_name[id] == "{ctor}") return scope "::" last
    if (own_name[id] == "{dtor}") return scope "::~" last
    return (scope == "" ? "" : scope "::") own_name[id]
}

function end_range(end,    at) {
    for (at = range_start; range_frame != "" && at < end; at++)
        inlined[at] = inlined[at] range_frame
    range_frame = ""
}

function print_procedure(    at, source) {
    for (at = 0; at < size; at++) {
        if ((module, fold, start, start + at) in line_at)
            source = line_at[module, fold, start, start + at]
        else if ((module, fold, table_of[module, start], start + at) in line_at)
            source = line_at[module, fold, table_of[module, start], start + at]
        if (source != "" || at in inlined)
            print start + at "\t" procedure "\t" (source == "" ? "?:0" : source) inlined[at]
    }
    size = 0
    split("", inlined)
}

/^=====/ { part = previous; gsub(/^ +| +$/, "", part) }
{ previous = $0 }
/^ *Mod [0-9]+ \|/ { print_procedure(); module = $2; file_count = 0; next }

/SECTION HEADER #/ { section = substr($3, 2) + 0 }
part == "Section Headers" && / virtual address$/ { base[section] = hex($1) }

# An annotation names a file by its offset in the module's list. An entry with an MD5 has 24 bytes.
part == "Files" && $1 == "-" { file_at[module, 24 * file_count++] = after(") ") " " $2 " " $3 }

part == "Lines" && /^[^ =]/ { file = $0 }
part == "Lines" && /line.*addr entries/ {
    split($1, place, /[:,-]/)
    table_base = base[place[1] + 0]
    table = table_base + hex(place[2])
    is_first_entry = 1
    for (at = table; at < table_base + hex(place[3]); at++)
        table_of[module, at] = table
    next
}
part == "Lines" && /^ +[0-9AN]/ {
    gsub(/!/, "")
    for (i = 1; i < NF; i += 2) {
        at = table_base + hex($(i + 1))
        # Folded procedures each have a table that begins anew at the same address.
        if (is_first_entry && at == table && (module, table) in tables_at)
            tables_at[module, table]++
        is_first_entry = 0
        line_at[module, tables_at[module, table] + 0, table, at] = file ":" ($i ~ /SI/ ? 0 : $i + 0)
    }
}

part == "Inlinee Lines" && $1 ~ /^0x/ {
    first_line[module, $1] = $3
    first_file[module, $1] = substr(after("|"), index(after("|"), "|") + 2)
}

$2 == "|" && $3 ~ /^LF_/ { id = $1 }
$3 ~ /^LF_(CLASS|STRUCTURE|UNION)$/ { type_name[id] = quoted() }
$3 == "LF_STRING_ID" { string[id] = after("String: ") }
/^ +name = .*, (class type|parent scope) = / {
    own_name[id] = after("name = ")
    sub(/, type = .*/, "", own_name[id])
    if (/class type/) class_of[id] = $NF
    else scope_of[id] = $NF
}

$3 ~ /^S_/ { record = $3 }
$3 ~ /^S_([GL]PROC32|THUNK32)$/ { print_procedure(); procedure = quoted() }
record ~ /^S_([GL]PROC32|THUNK32)$/ && /addr = / {
    split(after("addr = "), place, /[:,]/)
    start = base[place[1] + 0] + place[2]
    size = after("size = ") + 0
    fold = procedures_at[module, start]++
}

record == "S_INLINESITE" && $1 == "inlinee" {
    inlinee = full_name($3)
    file = first_file[module, $3]
    line = site_line = first_line[module, $3]
}
record == "S_INLINESITE" && $1 ~ /^[0-9A-F]+$/ && $2 != "|" {
    # LLVM 14 prints the offset and then "0x1". Later ones print a name, often wrong, and the offset.
    if ($2 == "setfile") file = file_at[module, hex($NF == "0x1" ? $3 : $NF)]
    if (/ line /) line = site_line + after(" line ")
    if ($2 == "code" && $3 != "end") {
        end_range(hex($3))
        range_start = hex($3)
        range_frame = "\t" inlinee "\t" file ":" line
    }
    if (/code end /) { split(after("code end "), place, " "); end_range(hex(place[1])) }
}

END { print_procedure() }
