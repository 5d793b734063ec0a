# Completions of optsim for fish, from `optsim completions fish`.

function __optsim_is
    set -l words (commandline -opc)
    contains -- "$words[2]" $argv
end

function __optsim_passes
    set -l listed (commandline -ct | string replace -r -- '^-[^=]*=' '' | string replace -ra -- '["\']|[^,(]*$' '')
    set -l passes @PASSES@
    printf '%s\n' "$listed"$passes
end

complete -c optsim -n '__optsim_is completions' -x -a '@SHELLS@'
complete -c optsim -n '__optsim_is prepare' -o o -r
@COMMANDS@
@COMMON_FLAGS@
