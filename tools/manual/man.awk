# The man page, from the rows of `commands`. Flags that several commands share are listed once.
function roff(text) {
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\\\-", text)
    gsub(/`/, "\\\\(ga", text)
    return "\\&" text
}

function print_flag(row) {
    split(row, field, "\t")
    printf ".TP\n%s\\fB%s\\fR", field[4] ? "\\fB" roff(field[4]) "\\fR, " : "", roff(field[3])
    printf "%s\n%s\n", field[5] ? " \\fI" roff(field[5]) "\\fR" : "", roff(field[6])
}

# A section for each set of commands, in the order in which their flags first come.
function print_shared(    i, k, who, done) {
    for (i = 1; i <= distinct; i++) {
        who = sharers[order[i]]
        if (takers[order[i]] < SHARED || done[who]++)
            continue
        print ".SS " (takers[order[i]] == commands ? "Of every command" : "Of " roff(substr(who, 3)))
        for (k = i; k <= distinct; k++)
            if (sharers[order[k]] == who)
                print_flag(first_row[order[k]])
    }
}

function print_example(command, effect) {
    print ".TP\n.B " roff(command) "\n" effect
}

BEGIN { SHARED = 6 }
$1 == "command" { heading[++commands] = "scrim " $2 ($3 ? " " $3 : ""); summary[commands] = $4 }
$1 == "flag" {
    rows[commands, ++flags[commands]] = $0
    names[commands, flags[commands]] = $3
    sharers[$3] = sharers[$3] ", " $2
    if (!takers[$3]++) {
        order[++distinct] = $3
        first_row[$3] = $0
    }
}

END {
    print ".TH SCRIM 1 \"\" \"" version "\" \"User Commands\"\n.ad l\n.nh"
    print ".SH NAME\nscrim \\- read, check, convert, show and edit USD scenes"
    print ".SH SYNOPSIS\n.B scrim\n.I COMMAND FILE\n.RI [ OPTION ...]"
    print ".SH DESCRIPTION\n.I FILE\nis any .usd, .usda, .usdc or .usdz file. Warnings go to standard error."
    print "An output file appears whole or not at all.\n.SH COMMANDS\nEach also takes some of the shared options below."
    for (c = 1; c <= commands; c++) {
        print ".SS " roff(heading[c]) "\n" roff(summary[c]) "."
        for (f = 1; f <= flags[c]; f++)
            if (takers[names[c, f]] < SHARED)
                print_flag(rows[c, f])
    }
    print ".SH SHARED OPTIONS"
    print_shared()
    print ".PP\n" roff(limits) "\n.SH EXAMPLES"
    print_example("scrim check chair.usdz", "Say what is wrong, where, and how to mend it.")
    print_example("scrim cat set.usda --flatten -o set.usdz", "Package a stage as one layer, with its textures.")
    print_example("scrim convert *.usdz -o glb/", "Convert to glTF, on all cores.")
    print ".SH EXIT STATUS\n0 on success, 1 on bad input, 2 on bad usage."
    print ".SH SEE ALSO\nThe manual and the examples in\n.I share/doc/scrim\nunder the prefix that scrim is installed in."
}
