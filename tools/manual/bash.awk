# Completion for bash, from the rows of `commands`. Where it offers nothing, bash offers files.
$1 != "flag" && $2 != "" {
    word = parent = $2
    sub(/.* /, "", word)
    sub(/ ?[^ ]+$/, "", parent)
    words[parent] = words[parent] " " word
}
$1 == "group" { groups[++group_count] = $2 }
$1 == "command" { commands[++command_count] = $2 }
$1 == "flag" { words[$2] = words[$2] " " $3 }

END {
    print "_scrim() {\n    local word=${COMP_WORDS[COMP_CWORD]} words="
    print "    case \"${COMP_WORDS[*]:1:COMP_CWORD-1}\" in"
    for (i = 1; i <= group_count; i++)
        printf "    '%s') words='--help%s' ;;\n", groups[i], words[groups[i]]
    for (i = 1; i <= command_count; i++)
        printf "    '%s' | '%s '*) [[ $word == -* ]] && words='--help%s' ;;\n", commands[i], commands[i], words[commands[i]]
    print "    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}"
    print "complete -o default -F _scrim scrim"
}
