# Completion for zsh, from the rows of `commands`.
function quoted(text) {
    gsub(/'/, "'\"'\"'", text)
    return "'" text "'"
}

function escaped(text) {
    gsub(/\[|\]|:/, "\\\\&", text)
    return text
}

$1 != "flag" && $2 != "" {
    word = parent = $2
    sub(/.* /, "", word)
    sub(/ ?[^ ]+$/, "", parent)
    specs[parent] = specs[parent] " \\\n        " quoted(word ($4 ? ":" $4 : ""))
}
$1 == "group" { groups[++group_count] = $2 }
$1 == "command" { commands[++command_count] = $2 }
$1 == "flag" {
    action = $5 == "DIR" ? "_files -/" : $5 ~ /^(FILE|PATH|ASSET|OUT)/ ? "_files" : " "
    rest = "[" escaped($6) "]" ($5 ? ":" escaped($5) ":" action : "")
    specs[$2] = specs[$2] " \\\n        " quoted("*" $3 rest) ($4 ? " " quoted($4 rest) : "")
}

END {
    print "#compdef scrim\nlocal -a choices\ncase \"${words[2,CURRENT-1]}\" in"
    for (i = 1; i <= group_count; i++)
        printf "'%s')\n    set --%s\n    choices=(\"$@\")\n    _describe command choices ;;\n", groups[i], specs[groups[i]]
    for (i = 1; i <= command_count; i++) {
        depth = split(commands[i], unused, " ")
        printf "'%s' | '%s '*)\n    shift %d words\n    (( CURRENT -= %d ))\n", commands[i], commands[i], depth, depth
        printf "    _arguments '*:file:_files'%s ;;\n", specs[commands[i]]
    }
    print "esac"
}
