# Presses Tab in a zsh on a terminal of its own: complete.zsh FOLDER
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; scrim() { print -r \"<\$*>\" }"

expect() {
    zpty -w shell "scrim $1"
    zpty -r shell seen $'*<[a-z]*>\r'
    [[ $seen == *"<$2>"* ]] || { print -r "expected <$2> in $seen"; exit 1 }
}
expect $'conv\t--sha\t1/2' 'convert --shard 1/2'
expect $'conv\t--files-\t-' 'convert --files-from -'
expect $'grid du\t--ba\tscene/thea\t' 'grid dump --base scene/theatre.usda'
expect $'tree --variant /A:b=c scene/thea\t' 'tree --variant /A:b=c scene/theatre.usda'
