#compdef etlcmp

local -A table=(
    # The table goes here.
)
local command=report word key
for word in ${words[2,CURRENT-1]}; do
    key="$word options"
    [[ $command == report && -n ${table[$key]} ]] && command=$word
done
key="$command ${words[CURRENT-1]}"
[[ -z ${table[$key]} && $PREFIX == -* ]] && key="$command options"
[[ -n ${table[$key]} ]] && { compadd -- ${=table[$key]}; return }
(( CURRENT == 2 )) && compadd -- ${=table[commands]}
_files
