# The man page, from the rows of `commands`. Flags that every command takes are listed once.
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

$1 == "command" { heading[++commands] = "scrim " $2 ($3 ? " " $3 : ""); summary[commands] = $4 }
$1 == "flag" { rows[commands, ++flags[commands]] = $0; names[commands, flags[commands]] = $3; takers[$3]++ }

END {
    print ".TH SCRIM 1 \"\" \"" version "\" \"User Commands\""
    print ".SH NAME\nscrim \\- read, check, convert, show and edit USD scenes"
    print ".SH SYNOPSIS\n.B scrim\n.I COMMAND FILE\n.RI [ OPTION ...]"
    print ".SH DESCRIPTION\n.I FILE\nis any .usd, .usda, .usdc or .usdz file. Warnings go to standard error."
    print "An output file appears whole or not at all.\n.SH COMMANDS"
    for (c = 1; c <= commands; c++) {
        print ".SS " roff(heading[c]) "\n" roff(summary[c]) "."
        for (f = 1; f <= flags[c]; f++)
            if (takers[names[c, f]] < commands)
                print_flag(rows[c, f])
    }
    print ".SH OPTIONS OF EVERY COMMAND"
    for (f = 1; f <= flags[1]; f++)
        if (takers[names[1, f]] == commands)
            print_flag(rows[1, f])
    print ".SH EXIT STATUS\n0 on success, 1 on bad input, 2 on bad usage."
    print ".SH SEE ALSO\nThe manual and the examples in\n.I share/doc/scrim\nunder the prefix that scrim is installed in."
}
